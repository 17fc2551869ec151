"""Corrupt Arrow payloads do not crash the server."""

import random

import grpc
import numpy as np
import pyarrow as pa

import psaa
from psaa.v1 import psaa_pb2 as pb
from psaa.v1.psaa_pb2_grpc import PsaaServiceStub
from support import run_server

CALL_COUNT, CHIPS_PER_CALL, TABLE_COUNT = 48, 2000, 4000
MEMORY_LIMIT_WRAPPER = ("sh", "-c", 'ulimit -d 524288 && exec "$@"', "sh")
PROBES = pa.table({"probeset": ["a", "a", "b", "b"], "x": [0, 1, 2, 3], "y": [0.0] * 4, "note": [None, "", "é", "z"]})
EXTREMES = [n.to_bytes(size, "little") for size in (4, 8) for n in (0, 1, 2**28, 2**31 - 1, 2**32 - 1)] + [b"\xff" * 8]


def encode_stream(table):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema.with_metadata({"key": "value"})) as writer:
        writer.write_table(table, max_chunksize=len(table) // 2)
    return sink.getvalue().to_pybytes()


def mutate_payload(valid, generator):
    """The payloads are tiny, so that most changes hit the metadata."""
    data = bytearray(valid)
    while data == valid:
        for _ in range(generator.choice([1, 1, 2, 5])):
            offset, kind = generator.randrange(len(data)), generator.random()
            if kind < 0.3:
                data[offset] ^= 1 << generator.randrange(8)
            elif kind < 0.6:
                data[offset] = generator.randrange(256)
            elif kind < 0.9:
                extreme, offset = generator.choice(EXTREMES), offset & ~3
                data[offset : offset + len(extreme)] = extreme
            else:
                data[offset + 1 : offset + 1 + generator.choice([0, 8, 1000])] = generator.randbytes(
                    generator.choice([0, 8])
                )
    return bytes(data)


def fit_payloads(stub, payloads):
    """Return the reasons for which chips were skipped."""
    start = {
        "task": pb.TASK_FIT,
        "options": {"model": "none", "skip_bad": True},
        "chips": [{"name": str(i)} for i in range(len(payloads))],
        "columns": 4,
        "rows": 4,
    }
    requests = [
        pb.ProcessRequest(start=start),
        pb.ProcessRequest(design={"probes_table": {"data": encode_stream(PROBES)}}),
        *(pb.ProcessRequest(values={"data": payload}) for payload in payloads),
    ]
    (skipped,) = (response.table.data for response in stub.Process(iter(requests)) if response.table.name == "skipped")
    return pa.ipc.open_stream(skipped).read_all()["reason"].to_pylist()


def test_a_hundred_thousand_mutations(sim, expected):
    generator, cells = random.Random(1), np.arange(100, 1700, 100)
    data_types = (pa.float64(), pa.float32(), pa.uint16(), pa.int64())
    chips = [
        encode_stream(pa.table({"v": pa.array(cells, kind, mask=cells == null)}))
        for kind in data_types
        for null in (0, 900)
    ]
    with run_server(wrapper=MEMORY_LIMIT_WRAPPER) as (process, address), grpc.insecure_channel(address) as channel:
        stub, rejected_count = PsaaServiceStub(channel), 0
        assert fit_payloads(stub, chips) == []
        for _ in range(CALL_COUNT):
            reasons = fit_payloads(
                stub, [mutate_payload(generator.choice(chips), generator) for _ in range(CHIPS_PER_CALL)]
            )
            assert not [reason for reason in reasons if "internal error" in reason]
            rejected_count += len(reasons)
        assert 0.5 < rejected_count / (CALL_COUNT * CHIPS_PER_CALL) < 1

        table, codes = encode_stream(PROBES), set()
        for _ in range(TABLE_COUNT):
            request = pb.RegisterDesignRequest(design={"probes_table": {"data": mutate_payload(table, generator)}})
            codes.add(stub.RegisterDesign.future(iter([request])).code())
        assert codes == {grpc.StatusCode.OK, grpc.StatusCode.INVALID_ARGUMENT}

        assert process.poll() is None
        with psaa.connect(address) as client:
            assert client.expression(sim.cels, probes=sim.probes).equals(expected)
