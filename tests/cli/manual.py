"""Reads the manual, in the source tree or in an installation."""

import re


def pages_in(folder):
    return sorted([*folder.glob("*.md"), *(folder / "docs").rglob("*.md"), *(folder / "examples").rglob("*.md")])


def blocks_of(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(folder):
    links = [(page, *link.partition("#")[::2]) for page in pages_in(folder)
             for link in re.findall(r"\]\(([^)\s]+)\)", page.read_text()) if "://" not in link]
    assert len(links) > 100
    targets = [(page, page.parent / path if path else page, anchor) for page, path, anchor in links]
    return [f"{page.name}: {target.name}#{anchor}" for page, target, anchor in targets
            if not target.exists() or (anchor and anchor not in anchors_of(target))]
