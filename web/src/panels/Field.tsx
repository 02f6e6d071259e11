import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  id: string;
  label: string;
  text: string;
  hint?: string;
  list?: string;
  onType?: (text: string) => void;
  onEnter?: (text: string) => void;
  onLeave?: (text: string) => void;
}

// It takes `text` only when that changes, so that what is being typed stays. Enter gives the keys back to the page.
export function Field({ id, label, text, hint = "", list, onType, onEnter, onLeave }: Props) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => void (input.current!.value = text), [text]);
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key !== "Enter") return;
    input.current!.blur();
    onEnter?.(input.current!.value.trim());
  };
  return (
    <input id={id} ref={input} type="search" list={list} aria-label={label} placeholder={label + hint}
           onInput={({ currentTarget }) => onType?.(currentTarget.value)} onKeyDown={onKeyDown}
           onBlur={({ currentTarget }) => onLeave?.(currentTarget.value.trim())} />
  );
}
