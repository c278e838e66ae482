"""Any sequence of edits, undos and answers, against the real engine in this process."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from scenebrush import Box, Project
from scenebrush.progress import silent
from scenebrush_labeler.footprint import Footprint
from scenebrush_labeler.label_edits import Accept, Assign, Cover, Erase, Ignore, Paint, Reject
from scenebrush_labeler.state.history import new_version
from scenebrush_labeler.state.photo import OpenPhoto
from scenebrush_labeler.workers.interactive import Interactive

xs, ys, labels = st.sampled_from([5, 30, 75, 90]), st.sampled_from([8, 30, 60]), st.integers(0, 2)
footprints = st.builds(
    lambda x, y: Footprint.of(np.ones((6, 18), bool), Box(x - 2, y - 3, x + 16, y + 3)), xs, ys
)
edits = st.one_of(
    st.builds(Assign, xs, ys, labels, st.none()),
    st.builds(Reject, xs, ys, st.none(), st.none()),
    st.builds(Paint, footprints, labels, st.none()),
    st.builds(Cover, footprints, labels),
    st.builds(Erase, footprints),
    st.builds(Ignore, footprints),
    st.just(Accept(frozenset({0, 1}))),
)


class Bench:
    """A photo and a worker that answers only when told to."""

    def __init__(self, folder):
        self.project = Project.open(folder)
        self.project.lock()
        self.photo = OpenPhoto(self.project, folder / "a.png", folder.parent)
        self.work, self.history = self.photo.work, self.photo.history
        self.worker = Interactive(silent)

    def do(self, *edits):
        if isinstance(edits[0], Accept):
            self.photo.drop_predictions()
        self.photo.change(lambda work: self.history.do(work, edits))

    def answer(self):
        if self.history.pending:
            version, edit = new_version(), self.history.pending[0].edit
            scene = self.photo.scene(None, False)
            self.photo.share()
            self.photo.settle(self.worker.correct(scene, edit, version), version)

    def settle(self):
        while self.history.pending:
            self.answer()

    def undo(self):
        if self.history.done:
            self.photo.change(self.history.undo)

    def redo(self):
        if self.history.undone:
            self.photo.change(self.history.redo)

    def refresh(self):
        self.photo.change(self.history.refresh)

    def unclick(self):
        if self.work.evidence.clicks:
            self.do(*self.history.edits_without_click(*self.work.evidence.clicks[0][:2]))


def state(work):
    return [layer.tobytes() for layer in work.layers.values()], list(work.evidence.clicks), work.review


@pytest.fixture(scope="module")
def new_bench(tmp_path_factory, make_folder):
    return lambda: Bench(make_folder(tmp_path_factory.mktemp("history") / "photos"))


@given(
    st.lists(
        edits | st.sampled_from(["undo", "redo", "answer", "settle", "unclick", "refresh"]),
        min_size=4,
        max_size=14,
    )
)
@example([Assign(5, 8, 0), Accept(frozenset({0, 1})), Reject(5, 8), "settle"])
@example([Assign(5, 8, 0), Accept(frozenset({0, 1})), Reject(5, 8), Reject(5, 8)])
@example([Assign(5, 8, 0), "settle", Accept(frozenset({0, 1})), Assign(5, 8, 1), Reject(5, 8)])
def test_every_live_constraint_holds_and_reopening_gives_the_screen(new_bench, steps):
    bench = new_bench()
    work = bench.work
    for step in [*steps, "settle"]:
        getattr(bench, step)() if isinstance(step, str) else bench.do(step)
        truth = work.evidence.truth()
        assert np.array_equal(work.labels[truth != 255], truth[truth != 255])
        assert (truth[work.ignored == 0] == 255).all()
        for click in work.evidence.clicks:
            assert (work.labels[click.y, click.x] == click.label) != click.rejected
    bench.photo.save()
    assert state(Project.open(bench.project.source).load(bench.photo.path, bench.photo.shape)) == state(work)


@given(st.lists(edits, min_size=2, max_size=6))
def test_speed_changes_nothing_and_undo_passes_through_the_same_states(new_bench, steps):
    slow, fast = new_bench(), new_bench()
    states = [state(slow.work)]
    for step in steps:
        slow.do(step)
        slow.settle()
        states.append(state(slow.work))
        fast.do(step)
    fast.settle()
    fast.photo.compress_history()
    for expected in reversed(states):
        assert state(fast.work) == expected
        fast.undo()
    for expected in states[1:]:
        fast.redo()
        assert state(fast.work) == expected


def test_removing_an_earlier_click_gives_the_labels_without_it(new_bench):
    with_it, without = new_bench(), new_bench()
    with_it.do(Assign(85, 35, 2))
    for bench in (with_it, without):
        bench.do(Assign(30, 10, 0))
        bench.do(Assign(30, 60, 1))
        bench.settle()
    before = state(with_it.work)
    assert before != state(without.work)
    with_it.unclick()
    with_it.settle()
    assert state(with_it.work) == state(without.work)
    with_it.undo()
    assert state(with_it.work) == before


def test_history_is_capped_in_bytes(new_bench):
    bench = new_bench()
    bench.work.labels[:40] = 1
    for _ in range(5):
        bench.do(Accept(frozenset({0, 1})))
    bench.history.trim(2.5 * 120 * 80)
    assert len(bench.history.done) == 2
    bench.photo.compress_history()
    assert bench.history.nbytes < 120 * 80 / 10
