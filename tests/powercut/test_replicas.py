"""Power cuts that cost a disk too, and cuts while state is on its way between nodes."""
import pytest

from .history import History, first_snapshot, is_publishing
from .job import SLOWLY
from .sampling import LONG, MIXES, spread
from .sequels import as_it_is, in_turn, lose, names_of
from .sequels import with_disk_lost, with_each_disk_lost, without_node

KEYS = 12  # so that every node has state that lasts


def media(in_ci):
    return pytest.mark.parametrize("medium", ["plain", "dax"] if LONG else [in_ci])


@pytest.fixture
def cut(check, rng):
    """Even the long form samples, since there is a point for each call and sequel."""

    def with_sequels(history, sequels, count, first=0):
        examine = in_turn(sequels, rng)
        check(history, count * 20 if LONG else count, first, choose=spread, examine=examine)

    return with_sequels


def any_one_loss(job):
    dead_nodes = [without_node(job, name) for name in names_of(job)]
    return [as_it_is(job), *with_each_disk_lost(job), *dead_nodes]


def killed(job, folder):
    """It leaves a file that is committed and not yet published."""
    with job.tap(folder, *SLOWLY) as tap:
        assert any(map(is_publishing, tap)), "the job has ended early"
    return folder


@media("plain")
def test_replicas_are_durable_before_the_commit(medium, new_job, new_folder, cut):
    job = new_job(medium, keys=KEYS, nodes=3)
    with History(job, new_folder()) as history:
        history.run_slowly(1)
        history.run_to_the_end()
    cut(history, any_one_loss(job), 10, first_snapshot(history))


@media("dax")
def test_a_cut_while_a_lost_disk_is_rebuilt(medium, new_job, new_folder, cut, rng):
    job = new_job(medium, keys=KEYS, nodes=3)
    folder, lost = killed(job, new_folder()), rng.choice(names_of(job))
    lose(folder, lost)
    with History(job, folder) as history:
        assert "the lost copies are rebuilt" in history.run_slowly(2)
    meanwhile = [as_it_is(job.but(may_rebuild=True)), with_disk_lost(job, lost)]
    cut(history, [*meanwhile, without_node(job, lost)], 4)
    cut(history, any_one_loss(job), 1, history.numbers_of(is_publishing)[1])


def rescaled(before, after, folder):
    with History(after, killed(before, folder)) as history:
        assert f"from {before.nodes} nodes to {after.nodes}" in history.run_slowly(2)
    return history


def onwards_or_back(before, after):
    names = names_of(max(before, after, key=lambda job: job.nodes))
    return [as_it_is(before), as_it_is(after), *(with_disk_lost(after, name) for name in names)]


@media("plain")
def test_a_cut_while_a_node_leaves(medium, new_job, new_folder, cut, checker):
    three = new_job(medium, keys=KEYS, nodes=3)
    two = three.but(nodes=2)
    history = rescaled(three, two, new_folder())
    assert not (history.folder / "state/node-2").exists()
    sequels = onwards_or_back(three, two)
    cut(history, sequels, 4)

    removals = history.numbers_of(lambda call: call.name in ("remove", "rmdir"))
    assert removals
    for sequel in sequels if LONG else [as_it_is(two)]:
        assert not list(checker.faults(history, removals, MIXES, examine=sequel))


def first_record(history, name):
    """The calls by which a node records its first snapshot, and the point where all have done so.

    Nodes keep step under the tap, so few points have one of them behind the others.
    """
    calls = history.numbers_of(lambda call: call.path == f"state/{name}/catalog")
    payloads = history.numbers_of(lambda c: c.name in ("msync", "flush") and not c.by_libpmemobj)
    _choice, _part, record, *_ = sorted(set(calls) & set(payloads))
    later = history.numbers_of(lambda call: is_publishing(call) or "/pages" in call.path)
    end = min(number for number in later if number > record)
    return {number for number in calls if record <= number < end}, end


@media("plain")
def test_a_cut_while_a_node_joins(medium, new_job, new_folder, cut, checker):
    two = new_job(medium, keys=KEYS, nodes=2)
    three = two.but(nodes=3)
    history, sequels = rescaled(two, three, new_folder()), onwards_or_back(two, three)
    cut(history, sequels, 3)
    for name in names_of(three) if LONG else ["node-1"]:
        late, end = first_record(history, name)
        for sequel in sequels if LONG else [as_it_is(two)]:
            assert not list(checker.faults(history, {end}, 0, late, examine=sequel))
