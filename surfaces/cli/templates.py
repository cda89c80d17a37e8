"""`staffroom templates`: list those that ship, or print one."""

from bot.gallery import signatures
from manifests import templates
from surfaces.app.settings import SetupError
from surfaces.cli.output import say, write


def gallery(name: str | None) -> None:
    if name is not None:
        write(template_text(name))
        return
    for one, about in templates.names().items():
        signature = signatures()[one]
        signed = f"Signed by {signature.name}, key {signature.key}" if signature and signature.holds else "Not signed"
        say(f"{one:<12} {about}\n{'':<12} {signed}.")
    say("\n`staffroom start --template NAME` founds one, and `staffroom templates NAME` prints it.")


def template_text(name: str) -> str:
    if (text := templates.text(name)) is None:
        raise SetupError(f"There is no template “{name}”. There is: {', '.join(templates.names())}.")
    return text
