"""Every subcommand of `staffroom`, as a process. `do` is timed with the chat commands."""

import json
import os
import shutil
from functools import partial

from benchmarks.features.interfaces import Refused, now
from engine.views.listings import LISTINGS
from surfaces.cli import commands
from tests.harness.fixtures import postgres_database

_WHILE_RUNNING = (
    *(f"show {listing}" for listing in LISTINGS),
    *("check company.yaml", "apply company.yaml --yes", "export", "templates", "schema", "token create bench"),
    *("simulate questions.jsonl --judge none", "sign company.yaml --name Ana", "doctor --audit", "doctor"),
    *("vault rotate", "webhook r0", "mcp add mcp.json --member m2", "skills add style", "browser m1 --forget"),
    *("connect github --for m2 --kind machine", "bot m2", "backup copy"),
)
_WHILE_STOPPED = ("start", "worker", "restore copy", "move", "setup", "service install", "demo")


async def _input(things, line):
    """Writes the file that the line names, and returns what it reads from a person."""
    via, inputs = things.via, things.via.inputs
    match line.split():
        case ["check" | "apply" | "sign", name, *_]:
            (via.folder / name).write_text(await things.changed_file())
        case ["simulate", name, *_]:
            (via.folder / name).write_text(inputs.questions())
        case ["mcp", _, name, *_]:
            (via.folder / name).write_text(json.dumps({"mcpServers": {"chat": await things.mcp_entry()}}))
        case ["skills", _, name]:
            (via.folder / name).mkdir()
            about = f"---\nname: {name}\ndescription: {inputs.text(10)}\n---\n"
            (via.folder / name / "SKILL.md").write_text(about + inputs.text(inputs.count["result"]))
        case ["connect", *_]:
            return f"{via.outside.github.tokens['bot']}\n{via.outside.github.api}\n"
        case ["bot", _]:
            return await things.bot_token()
    return ""


async def _run(things, line):
    stdin = await _input(things, line)
    await things.via.settle()
    return await things.via.cli(*line.split(), stdin=stdin)


async def _until_it_runs(via, command):
    start = now()
    process = await via.staffroom.start(command=command)
    seconds = now() - start
    return seconds, (await process.stop()).out


async def _run_stopped(things, line):
    via, on_postgres = things.via, "STAFFROOM_DATABASE_URL" in things.company.env
    await via.stop()
    match line:
        case "worker" if not on_postgres:
            raise Refused("It needs --postgres.")
        case "start" | "worker":
            return await _until_it_runs(via, line)
        case "move" if on_postgres or "STAFFROOM_TEST_POSTGRES" not in os.environ:
            raise Refused("It moves from SQLite: run under scripts/with-postgres, without --postgres.")
        case "move":
            saved = via.staffroom.home.env_file
            things.afterwards.callback(saved.unlink, missing_ok=True)
            return await via.cli("move", things.afterwards.enter_context(postgres_database()))
        case "restore copy" if not (via.folder / "copy").exists():
            await via.cli("backup", "copy")
        case "setup":
            new = {"STAFFROOM_HOME": str(via.folder / "new"), "STAFFROOM_DATABASE_URL": None, "BROWSER": "true"}
            return await via.cli("setup", stdin="\n" * 5, env=new)
        case "service install":
            (via.folder / "bin").mkdir()
            for name in ("systemctl", "launchctl"):  # The machine's own must not be reached.
                (via.folder / "bin" / name).symlink_to(shutil.which("true"))
            return await via.cli(*line.split(), env={"PATH": str(via.folder / "bin")})
    return await via.cli(*line.split())


async def _unknown():
    raise Refused("This benchmark has no input for it.")


async def while_running(things):
    return [("CLI", line, partial(_run, things, line)) for line in _WHILE_RUNNING]


async def while_stopped(things):
    (parsers,) = (one.choices for one in commands._parser()._actions if one.metavar == "COMMAND")
    unknown = parsers.keys() - {line.split()[0] for line in (*_WHILE_RUNNING, *_WHILE_STOPPED, "do")}
    stopped = [("CLI", line, partial(_run_stopped, things, line)) for line in _WHILE_STOPPED]
    return stopped + [("CLI", name, _unknown) for name in sorted(unknown)]
