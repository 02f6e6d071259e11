"""A Slurm whose nodes are all this machine. It runs as the current user, and leaves any other Slurm alone."""

import contextlib
import getpass
import os
import socket
import subprocess
import time

NODES = 8


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def configuration(folder):
    host, user = socket.gethostname().split(".")[0], getpass.getuser()
    controller, *ports = free_ports(1 + NODES)
    nodes = "\n".join(f"NodeName=n{number} NodeHostname={host} NodeAddr=127.0.0.1 Port={port} CPUs=16"
                      for number, port in enumerate(ports))
    return f"""ClusterName=private
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
MpiDefault=pmi2
ReturnToService=2
{nodes}
PartitionName=main Nodes=ALL Default=YES State=UP
"""


def wait_until(is_ready, folder):
    deadline = time.monotonic() + 60
    while not is_ready():
        assert time.monotonic() < deadline, (folder / "log").read_text()
        time.sleep(0.2)


@contextlib.contextmanager
def private_slurm(folder):
    """Gives the variables that lead Slurm's commands to it."""
    (folder / "slurm.conf").write_text(configuration(folder))
    (folder / "key").touch(0o600)
    (folder / "key").write_bytes(os.urandom(128))
    variables = {"SLURM_CONF": str(folder / "slurm.conf")}
    surroundings = {**os.environ, **variables}

    def are_nodes_idle():
        done = subprocess.run(["sinfo", "--noheader", "--format=%t %D"], capture_output=True, env=surroundings)
        return done.stdout.split() == [b"idle", str(NODES).encode()]

    with contextlib.ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))

        def start(daemon, *words):
            process = subprocess.Popen([f"/usr/sbin/{daemon}", *words], stdout=log, stderr=log, env=surroundings)
            stack.enter_context(process)
            stack.callback(process.terminate)

        start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", f"--key-file={folder}/key",
              f"--pid-file={folder}/munge.pid", f"--seed-file={folder}/seed")
        wait_until((folder / "munge.socket").exists, folder)
        start("slurmctld", "-D")
        for number in range(NODES):
            start("slurmd", "-D", "-N", f"n{number}")
        wait_until(are_nodes_idle, folder)
        yield variables
