"""Each engine's presenter."""

from games.live.viewer.blocks.presenter import BlockPresenter
from games.live.viewer.doom import DoomPresenter
from games.live.viewer.presenter import Presenter
from tasks.models import Task

PRESENTERS: dict[str, Presenter] = {
    "blocks": BlockPresenter(),
    "doom": DoomPresenter(),
}


def presenter_of(task: Task) -> Presenter:
    return PRESENTERS[task.engine]


def can_edit(task: Task) -> bool:
    return not task.is_published and presenter_of(task).has_editor
