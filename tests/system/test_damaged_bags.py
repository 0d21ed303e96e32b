"""Bags after a power cut or with a hole in them. All cases are seeded."""

import random
import shutil

import pytest
from test_resume import MOODY, digest

from harness import rei, write_episodes
from rei_bench.bag import BagWriter, read_topics
from rei_bench.bag.episodes import NoManifestError, StoredRun
from rei_bench.report import summarise
from rei_bench.run.manifest import read_copy
from rei_bench.run.resume import copy_finished_episodes, needs_new_bag
from rei_core import InputError

COUNT = 12
FILE = "bag/bag_0.mcap"
ZSTD = b"\x04\x00\x00\x00zstd"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("unbroken"), random.Random(0)
    dataset = write_episodes(folder / "e", *rng.choices(["work", "idle"], k=COUNT))
    assert rei("eval", *MOODY, "--dataset", dataset, "--out", folder / "run").returncode == 0
    return folder / "run"


@pytest.fixture
def run(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "run")


def episodes(run, salvaging=False):
    return [messages for _, messages in StoredRun(run / "bag", salvaging).episodes()]


def chunks(data):
    """Returns where each chunk starts and ends. The first has the manifest."""
    found, place = [], 8
    while data[place] != 15:
        end = place + 9 + int.from_bytes(data[place + 1 : place + 9], "little")
        found += [(place, end)] * (data[place] == 6)
        place = end
    return found


def padding(rng):
    size = rng.choice([0, 1, 8, 100, 4096, 70_000])
    return rng.choice([bytes(size), b"\xff" * size, rng.randbytes(size)])


def test_a_bag_cut_at_any_byte_and_padded_keeps_exactly_its_whole_episodes(unbroken, run):
    data, whole, rng = (unbroken / FILE).read_bytes(), episodes(unbroken), random.Random(1)
    manifest, ends = read_copy(run), chunks(data)
    near = [edge + step for chunk in ends for edge in chunk for step in (-1, 0, 1, 9, 40)]
    for cut in [0, 3, *near, *(rng.randrange(len(data)) for _ in range(60))]:
        (run / FILE).write_bytes(damaged := data[:cut] + padding(rng))
        left = sum(damaged[:end] == data[:end] for _, end in ends) - 1
        assert needs_new_bag(run, manifest) == (left < 0), cut
        if left >= 0:
            assert summarise(run)["complete"] == (left == COUNT), cut
            writer = BagWriter(run / "bag")
            with writer.draft():
                assert len(copy_finished_episodes(run, manifest, writer)[1]) == left, cut
            writer.close()
            assert episodes(run) == whole[:left], cut


def test_a_hole_is_named_or_harmless_and_never_changes_a_message(unbroken, run):
    data, whole, rng = (unbroken / FILE).read_bytes(), episodes(unbroken), random.Random(2)
    ends, named = chunks(data), 0
    starts = [start for start, _ in ends[1:]]
    for place in [*starts, *(rng.randrange(ends[0][1], ends[-1][1]) for _ in range(150))]:
        flipped = bytes([data[place] ^ 1 << rng.randrange(8)])
        hole = rng.choice([flipped, bytes(30), rng.randbytes(30), bytes(600)])
        (run / FILE).write_bytes(data[:place] + hole + data[place + len(hole) :])
        try:
            assert episodes(run) == whole, place
        except InputError as error:
            assert "damaged in the middle, from byte" in str(error)
            named += 1
            kept = episodes(run, salvaging=True)
            assert len(kept) >= COUNT - 3
            assert all(one in whole for one in kept), place
    assert named > 100


@pytest.mark.parametrize("bit", range(8))
def test_a_wrong_bit_in_the_opcode_of_an_index_is_named_and_loses_nothing_else(unbroken, run, bit):
    data, whole = bytearray((unbroken / FILE).read_bytes()), episodes(unbroken)
    data[chunks(data)[1][1]] ^= 1 << bit
    (run / FILE).write_bytes(data)
    with pytest.raises(InputError, match="damaged in the middle"):
        episodes(run)
    kept = episodes(run, salvaging=True)
    assert len(kept) >= COUNT - 1
    assert all(one in whole for one in kept)


def test_a_wrong_length_of_an_index_skips_no_intact_episodes(unbroken, run):
    data = bytearray((unbroken / FILE).read_bytes())
    ends = chunks(data)
    index = ends[1][1]
    assert data[index] == 7
    data[index + 1 : index + 9] = (ends[-1][0] - index - 9).to_bytes(8, "little")
    (run / FILE).write_bytes(data)
    with pytest.raises(InputError, match="damaged in the middle"):
        episodes(run)
    assert len(episodes(run, salvaging=True)) == COUNT - 1


def test_any_bytes_give_messages_or_an_error_that_names_the_bag(unbroken, run):
    data, rng = (unbroken / FILE).read_bytes(), random.Random(3)
    for _ in range(150):
        pieces = [data[: rng.choice([0, 8, 40, len(data) // 2])]]
        for _ in range(rng.randrange(6)):
            start, huge = rng.randrange(len(data)), bytes([rng.randrange(16)]) + b"\xff" * 8
            pieces.append(rng.choice([data[start : start + 3000], rng.randbytes(50), huge, ZSTD]))
        (run / FILE).write_bytes(b"".join(pieces))
        try:
            assert all(topic for topic, _ in read_topics(run))
        except InputError as error:
            assert str(run) in str(error)


@pytest.mark.parametrize("share", [0.0, 0.55])
def test_a_run_resumed_after_a_power_cut_equals_an_unbroken_one(unbroken, run, share):
    data = (unbroken / FILE).read_bytes()
    (run / FILE).write_bytes(data[: int(share * chunks(data)[-1][1])] + bytes(5000))
    (run / ("manifest.json" if share else "bag/metadata.yaml")).write_bytes(bytes(300))
    kept = len(episodes(run)) if share else 0
    result = rei("eval", "--resume", "--out", run)
    assert result.returncode == 0, result.stderr
    assert f"{kept} whole episodes are kept, {COUNT - kept} were lost" in result.stderr
    assert digest(run) == digest(unbroken)


def test_a_run_with_a_hole_is_refused_by_reports_and_mended_by_resuming(unbroken, run):
    data = bytearray((unbroken / FILE).read_bytes())
    data[chunks(data)[4][1] - 20] ^= 1
    (run / FILE).write_bytes(data)
    report = rei("report", run)
    assert (report.returncode, "damaged in the middle" in report.stderr) == (2, True)
    assert "2 were lost" in rei("eval", "--resume", "--out", run).stderr
    assert digest(run) == digest(unbroken)
    assert (run / f"{FILE}.damaged").read_bytes() == data


def test_a_bag_that_is_no_run_is_never_replaced(run):
    manifest = read_copy(run)
    (run / "manifest.json").unlink()
    (run / FILE).write_bytes(b"somebody else's")
    with pytest.raises(NoManifestError):
        needs_new_bag(run, manifest)
