"""The Access tab: who may use the selected name and why, and the rules themselves.

The rules belong to the workspace and not to one queue, so each change is applied at once.
"""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.model.access import LEVELS, VERBS, AccessRules, Grant, User
from workbench.model.devices import Endpoint
from workbench.model.wording import listed
from workbench.ui.session import Session
from workbench.ui.widgets.basics import (
    column,
    framed,
    label,
    line_edit,
    named,
    row,
    suggest,
)
from workbench.ui.widgets.entries import Adder, Rows, removable_row
from workbench.ui.widgets.fields import ComboBox, Options
from workbench.ui.widgets.form import Form
from workbench.ui.widgets.painting import Pill
from workbench.ui.widgets.remarks import PillLabel

_MODES = [("Off", "off"), ("RACF, as on z/OS", "racf"), ("OAM, as on other systems", "oam")]
_WILDCARDS = {
    "off": "",
    "racf": "% is one character, ** any qualifiers, and a final * runs on past dots.",
    "oam": "? is one character, ** any qualifiers, and * stays within one qualifier.",
}
_MOST_LISTED = 100


class AccessForm(Form):
    def __init__(self, session: Session, kind: str) -> None:
        self._session = session
        self._prefix = f"{kind}_access"
        self._name: str | None = None
        self._mode = ComboBox(f"{self._prefix}_mode", "Access mode", _MODES)
        self._mode.activated.connect(
            lambda: self._change(
                "Change the access mode", lambda old: old.but(mode=self._mode.value)
            )
        )
        self._check = self._make_check()
        self._rules_part = self._make_rules()
        mode = framed(
            column(label("Mode, for the whole workspace", "caption"), self._mode, spacing=4)
        )
        hint = label(
            "The rules rehearse a real installation's. They do not protect this file.",
            "caption",
            wrap=True,
        )
        super().__init__("Access", mode, self._check, self._rules_part, hint)

    @property
    def _rules(self) -> AccessRules:
        return self._session.definitions.access

    def _make_check(self) -> QWidget:
        theme = self._session.theme
        self._who = line_edit(f"{self._prefix}_check", "The user to check", "A user's name")
        self._who.textChanged.connect(self._show_decision)
        self._answers = {verb: PillLabel(theme, f"{self._prefix}_may_{verb}") for verb in VERBS}
        self._why = named(label(role="caption", wrap=True), f"{self._prefix}_why", "Why")
        answers = row(*self._answers.values(), None, spacing=5)
        return framed(
            column(
                label("What may this user do here?", "caption"),
                self._who,
                answers,
                self._why,
                spacing=5,
            )
        )

    def _make_rules(self) -> QWidget:
        theme, name = self._session.theme, self._prefix
        self._grants, self._users = Rows(), Rows()
        self._profile = line_edit(
            f"{name}_profile", "Profile", "Profile, such as DNI.**", code=True
        )
        self._holder_kind = ComboBox(
            f"{name}_holder_kind", "For a user or a group", [("User", "user"), ("Group", "group")]
        )
        self._holder = line_edit(f"{name}_holder", "Its name", "Name")
        self._level = ComboBox(f"{name}_level", "Access")
        self._wildcards = label(role="caption", wrap=True)
        self._user = line_edit(f"{name}_user", "User", "User")
        self._groups = line_edit(f"{name}_groups", "Groups", "Groups, with commas")
        grant = Adder(
            theme,
            f"{name}_grant",
            "Grant",
            self._grant,
            (self._profile,),
            (self._holder_kind, self._holder),
            (self._level,),
        )
        user = Adder(
            theme, f"{name}_add_user", "Add the user", self._add_user, (self._user, self._groups)
        )
        profiles = column(
            label("Profiles", "heading"), self._grants, grant, self._wildcards, spacing=4
        )
        return framed(
            column(
                profiles,
                column(label("Users and their groups", "heading"), self._users, user, spacing=4),
                spacing=14,
            )
        )

    def write(self, values: Mapping[str, Any]) -> None:
        rules, definitions = self._rules, self._session.definitions
        device = definitions.by_name.get(self._session.selection.device or "")
        self._name = device.name if isinstance(device, Endpoint) else None
        self._mode.choose(rules.mode)
        self._check.setVisible(rules.mode != "off" and self._name is not None)
        self._rules_part.setVisible(rules.mode != "off")
        self._wildcards.setText(_WILDCARDS[rules.mode])
        self._level.offer(_levels(rules.mode))
        for edit in (self._who, self._holder):
            suggest(edit, rules.user_names)
        if not self._who.text():
            self._who.setText(next(iter(rules.user_names), ""))
        self._show_decision()
        if self.isVisible():
            self._list_rules()

    def showEvent(self, event: QShowEvent) -> None:
        self._list_rules()

    def _show_decision(self) -> None:
        decision = self._rules.decide(self._who.text().strip() or None, self._name or "")
        for verb, answer in self._answers.items():
            answer.show_pill(
                Pill(verb, "good", "check")
                if verb in decision.allowed
                else Pill(f"no {verb}", "bad", "close")
            )
        self._why.setText(decision.why)

    def _list_rules(self) -> None:
        """The profiles that cover the selected name come first."""
        rules, theme = self._rules, self._session.theme
        grants = list(dict.fromkeys([*rules.covering(self._name or ""), *rules.grants]))
        rows: list[QWidget] = []
        for index, grant in enumerate(grants[:_MOST_LISTED]):
            words = grant.profile, f"{grant.holder}: {grant.wording(rules.mode)}"
            rows.append(
                removable_row(
                    theme, f"{self._prefix}_grant", index, words, partial(self._revoke, grant)
                )
            )
        if more := len(grants) - len(rows):
            rows.append(
                label(f"And {more:,} more, which DISPLAY AUTHREC lists.", "caption", wrap=True)
            )
        self._grants.show_rows(rows)
        self._users.show_rows(
            [self._user_row(index, user) for index, user in enumerate(rules.users)]
        )

    def _user_row(self, index: int, user: User) -> QWidget:
        words = user.name, f"in {listed(user.groups)}" if user.groups else "in no group"
        return removable_row(
            self._session.theme,
            f"{self._prefix}_user",
            index,
            words,
            partial(self._remove_user, user),
        )

    def _grant(self) -> None:
        values = {
            "profile": self._profile.text().strip() or self._name or "",
            "access": self._level.value,
        }
        grant = Grant.of(values | {self._holder_kind.value: self._holder.text().strip()})
        self._profile.clear()
        self._change(f"Grant on {grant.profile}", lambda old: old.granting(grant))

    def _revoke(self, grant: Grant) -> None:
        self._profile.setFocus()
        self._change(f"Revoke on {grant.profile}", lambda old: old.revoking(grant))

    def _add_user(self) -> None:
        groups = [name.strip() for name in self._groups.text().split(",") if name.strip()]
        user = User.of({"name": self._user.text().strip(), "groups": groups})
        self._user.clear()
        self._change(f"Add {user.name}", lambda old: old.with_user(user))

    def _remove_user(self, user: User) -> None:
        self._user.setFocus()
        self._change(f"Remove {user.name}", lambda old: old.without_user(user.name))

    def _change(self, label: str, change: Callable[[AccessRules], AccessRules]) -> None:
        self._session.edit(label, lambda old: old.but(access=change(old.access)))


def _levels(mode: str) -> Options:
    if mode == "racf":
        usual_first = sorted(LEVELS, key=lambda level: level != "UPDATE")
        return [
            (f"{level}: {', '.join(LEVELS[level]) or 'nothing'}", level) for level in usual_first
        ]
    mixes = [mix for size in (1, 2, 3, 0) for mix in combinations(VERBS, size)]
    return [(", ".join(mix) or "nothing", mix) for mix in mixes]
