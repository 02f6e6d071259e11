"""A small simulation of MPI. Each rank is a generator that yields while it is blocked. Times are true nanoseconds."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

Blocking = Iterator[None]
Record = tuple[str, int, tuple[int, ...]]  # the name of an OTF2 event, its time and its fields

ANY_SOURCE = -1
NO_ROOT = 2**32 - 1
EAGER_LIMIT = 16_384  # bytes; a longer message moves only once its receive is posted
CALL_COST = 300
OPERATIONS = {"MPI_Barrier": 0, "MPI_Bcast": 1, "MPI_Allreduce": 11}  # OTF2's numbers


@dataclass(frozen=True)
class Network:
    latency: int = 2000
    bytes_per_ns: float = 10

    def transfer(self, size: int) -> int:
        return self.latency + int(size / self.bytes_per_ns)


@dataclass(frozen=True)
class Communicator:
    number: int
    members: Sequence[int]  # world ranks


@dataclass
class Waits:
    """Summed over ranks. A call that waits for both a sender and a receiver counts the sender's part first."""

    late_sender: int = 0
    late_receiver: int = 0
    collective: int = 0  # in barriers and all-reduces


@dataclass(slots=True)
class Request:
    number: int
    owner: int
    is_send: bool
    posted: int
    size: int
    comm: Communicator
    tag: int
    done: int | None = None
    partner: "Request | None" = None


class World:
    def __init__(self, size: int, network: Network) -> None:
        self.network = network
        self.waits = Waits()
        self.regions: dict[str, int] = {}
        self.communicators = [Communicator(0, range(size))]
        self.processes = [Process(self, rank) for rank in range(size)]
        self.entries: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)  # of a communicator's nth collective
        self._unmatched: dict[tuple[int, int, int, int], deque[Request]] = defaultdict(deque)
        self._wildcards: list[Request] = []
        self._ready = set(range(size))

    def split(self, members: Sequence[int]) -> Communicator:
        self.communicators.append(Communicator(len(self.communicators), members))
        return self.communicators[-1]

    def wake(self, ranks: Sequence[int]) -> None:
        self._ready.update(ranks)

    def post(self, request: Request, peer: int) -> None:
        if peer == ANY_SOURCE:
            self._wildcards.append(request)
            return
        ends = (request.owner, peer) if request.is_send else (peer, request.owner)
        queue = self._unmatched[(*ends, request.comm.number, request.tag)]
        if not queue or queue[0].is_send == request.is_send:
            queue.append(request)
        elif request.is_send:
            self._match(request, queue.popleft())
        else:
            self._match(queue.popleft(), request)

    def run(self, program: Callable[["Process"], Blocking]) -> None:
        running = {process.rank: program(process) for process in self.processes}
        while running:
            if not self._ready:
                self._match_wildcard()
            rank = self._ready.pop()
            if rank in running and not list(islice(running[rank], 1)):
                del running[rank]

    def span(self) -> int:
        return max(each.now for each in self.processes) - min(each.records[0][1] for each in self.processes)

    def _match(self, send: Request, receive: Request) -> None:
        send.partner, receive.partner, receive.size = receive, send, send.size
        if send.size > EAGER_LIMIT:
            send.done = receive.done = max(send.posted, receive.posted) + self.network.transfer(send.size)
        else:
            receive.done = send.posted + self.network.transfer(send.size)
        self.wake((send.owner, receive.owner))

    def _match_wildcard(self) -> None:
        """Once every rank is blocked no earlier send can turn up, as long as one rank alone uses wildcards."""
        if not self._wildcards:
            raise RuntimeError("the simulated program is deadlocked")
        receive = self._wildcards.pop(0)
        queues = (self._unmatched[sender, receive.owner, receive.comm.number, receive.tag]
                  for sender in receive.comm.members)
        self._match(min(filter(None, queues), key=lambda queue: queue[0].posted).popleft(), receive)


class Process:
    """Peers are world ranks here, and ranks of the communicator in the records."""

    def __init__(self, world: World, rank: int) -> None:
        self.world = world
        self.rank = rank
        self.now = 0
        self.records: list[Record] = []
        self._requests = 0
        self._collectives: dict[int, int] = defaultdict(int)

    def enter(self, name: str) -> None:
        regions = self.world.regions
        self.records.append(("Enter", self.now, (regions.setdefault(name, len(regions)),)))

    def leave(self, name: str) -> None:
        self.records.append(("Leave", self.now, (self.world.regions[name],)))

    def work(self, name: str, length: int) -> None:
        self.enter(name)
        self.now += length
        self.leave(name)

    def isend(self, comm: Communicator, to: int, tag: int, size: int) -> Request:
        request = self._begin("MPI_Isend", comm, to, tag, size)
        self.records.append(("MpiIsend", self.now, (comm.members.index(to), comm.number, tag, size, request.number)))
        self.now += CALL_COST
        self.leave("MPI_Isend")
        return request

    def irecv(self, comm: Communicator, source: int, tag: int) -> Request:
        request = self._begin("MPI_Irecv", comm, source, tag, None)
        self.records.append(("MpiIrecvRequest", self.now, (request.number,)))
        self.now += CALL_COST
        self.leave("MPI_Irecv")
        return request

    def waitall(self, requests: Sequence[Request]) -> Blocking:
        self.enter("MPI_Waitall")
        yield from self._complete(requests)
        for request in requests:
            if request.is_send:
                self.records.append(("MpiIsendComplete", self.now, (request.number,)))
            else:
                self.records.append(("MpiIrecv", self.now, (*envelope(request), request.number)))
        self.leave("MPI_Waitall")

    def send(self, comm: Communicator, to: int, tag: int, size: int) -> Blocking:
        request = self._begin("MPI_Send", comm, to, tag, size)
        self.records.append(("MpiSend", self.now, (comm.members.index(to), comm.number, tag, size)))
        yield from self._complete([request])
        self.leave("MPI_Send")

    def recv(self, comm: Communicator, source: int, tag: int) -> Blocking:
        request = self._begin("MPI_Recv", comm, source, tag, None)
        yield from self._complete([request])
        self.records.append(("MpiRecv", self.now, envelope(request)))
        self.leave("MPI_Recv")

    def collective(self, name: str, comm: Communicator, size: int = 0) -> Blocking:
        """A broadcast's root is the first member. It waits for nobody, and the others only for it."""
        self.enter(name)
        self.records.append(("MpiCollectiveBegin", self.now, ()))
        self._collectives[comm.number] += 1
        entries = self.world.entries[comm.number, self._collectives[comm.number]]
        entries[self.rank] = self.now
        rooted, root = name == "MPI_Bcast", comm.members[0]
        if self.rank == root if rooted else len(entries) == len(comm.members):
            self.world.wake(comm.members)
        while root not in entries if rooted else len(entries) < len(comm.members):
            yield
        start = max(self.now, entries[root]) if rooted else max(entries.values())
        self.world.waits.collective += 0 if rooted else start - self.now
        hops = 1 + comm.members.index(self.rank).bit_length() if rooted else len(comm.members).bit_length()
        self.now = start + hops * self.world.network.transfer(size) + CALL_COST * (self.rank % 3)
        fields = (OPERATIONS[name], comm.number, 0 if rooted else NO_ROOT, size, size)
        self.records.append(("MpiCollectiveEnd", self.now, fields))
        self.leave(name)

    def _begin(self, call: str, comm: Communicator, peer: int, tag: int, sent: int | None) -> Request:
        self.enter(call)
        self._requests += 1
        request = Request(self._requests, self.rank, sent is not None, self.now, sent or 0, comm, tag)
        if sent is not None and sent <= EAGER_LIMIT:
            request.done = self.now + CALL_COST
        self.world.post(request, peer)
        return request

    def _complete(self, requests: Sequence[Request]) -> Blocking:
        entry = last_sender = last_receiver = self.now
        for request in requests:
            while request.done is None:
                yield
            self.now = max(self.now, request.done)
            if request.partner and not request.is_send:
                last_sender = max(last_sender, request.partner.posted)
            elif request.partner and request.size > EAGER_LIMIT:
                last_receiver = max(last_receiver, request.partner.posted)
        self.now += CALL_COST
        self.world.waits.late_sender += last_sender - entry
        self.world.waits.late_receiver += max(0, last_receiver - last_sender)


def envelope(receive: Request) -> tuple[int, int, int, int]:
    assert receive.partner
    return receive.comm.members.index(receive.partner.owner), receive.comm.number, receive.tag, receive.size
