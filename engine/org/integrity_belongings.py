"""Check that a file's skills, notes and slots belong to someone, and drop those whose owner has gone."""

from collections.abc import Iterator

from engine.org.integrity import near_miss
from engine.org.problem import KeyPath, Problem
from engine.org.spec import Company
from engine.org.spec.belongings import EVERYONE, NO_PROJECT, SKILL_TEXT, Blueprint, Slots


def problems(file: Blueprint) -> Iterator[Problem]:
    agents = {one.id for one in file.members if one.kind == "agent"}
    known = {"agent": agents, "role": {one.id for one in file.roles}, "project": {one.id for one in file.projects}}
    for path, noun, target in _references(file):
        if target is not None and target not in known[noun]:
            guess = near_miss(target, known[noun])
            fix = f'Did you mean "{guess}"?' if guess else "Name one that is in the file."
            yield Problem(path, f'No {noun} has the id "{target}". {fix}')
    for index, slot in enumerate(file.accounts):
        if slot.member and (slot.project or slot.grants):
            message = 'A member\'s account is hers alone. Remove "member", or else "project" and "grants".'
            yield Problem(("accounts", index, "member"), message)
    for index, skill in enumerate(file.skills):
        if SKILL_TEXT not in skill.files:
            message = f'The skill {skill.name} has no text. Add "{SKILL_TEXT}" to its files.'
            yield Problem(("skills", index, "files"), message)


def _references(file: Blueprint) -> Iterator[tuple[KeyPath, str, str | None]]:
    for i, slot in enumerate(file.accounts):
        yield ("accounts", i, "member"), "agent", slot.member
        yield ("accounts", i, "project"), "project", slot.project
        yield from ((("accounts", i, "grants", one), "agent", one) for one in slot.grants if one != EVERYONE)
    for i, server in enumerate(file.mcp_servers):
        yield ("mcp_servers", i, "member"), "agent", server.member
    if file.desk:
        yield ("desk", "member"), "agent", file.desk.member
    yield from ((("proposers",), "agent", one) for one in file.proposers or ())
    yield from ((("taste", i, "project"), "project", one.project) for i, one in enumerate(file.taste))
    for i, skill in enumerate(file.skills):
        yield from ((("skills", i, "members"), "agent", one) for one in skill.members)
        yield from ((("skills", i, "roles"), "role", one) for one in skill.roles)
    for i, note in enumerate(file.notes):
        yield ("notes", i, "member"), "agent", note.member
        yield ("notes", i, "project"), "project", None if note.project == NO_PROJECT else note.project


def owned(slots: Slots, company: Company) -> Slots:
    """Whoever leaves takes her slots and grants with her, so that no namesake inherits them."""
    owners = {None, EVERYONE, *(one.id for one in company.members if one.kind == "agent")}
    projects = {None, *(one.id for one in company.projects)}
    accounts = (
        slot.model_copy(update={"grants": {one: grant for one, grant in slot.grants.items() if one in owners}})
        for slot in slots.accounts
        if slot.member in owners and slot.project in projects
    )
    return Slots.model_construct(
        accounts=tuple(accounts),
        mcp_servers=tuple(one for one in slots.mcp_servers if one.member in owners),
        desk=slots.desk if slots.desk and slots.desk.member in owners else None,
        proposers=slots.proposers and tuple(one for one in slots.proposers if one in owners),
        taste=tuple(one for one in slots.taste if one.project in projects),
    )
