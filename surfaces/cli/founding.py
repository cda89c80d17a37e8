"""The company that a first start founds."""

from dataclasses import dataclass

from engine.org.spec import Company
from engine.org.spec.belongings import zoned
from engine.terms.refusal import Refusal
from surfaces.app.settings import SetupError
from surfaces.cli.output import say
from surfaces.cli.templates import template_text

DEFAULT_TEMPLATE = "starter"


@dataclass(frozen=True, slots=True)
class Source:
    template: str | None = None
    path: str | None = None

    @property
    def option(self) -> str | None:
        return "--from" if self.path is not None else "--template" if self.template is not None else None

    def read(self) -> Company:
        """In the machine's time zone, if the file names none. An import says what it may do. Raises SetupError."""
        # The YAML parser is slow to import, and only a first start needs it.
        from engine.org import file
        from surfaces.cli import parsing

        if self.path is not None:
            say(parsing.review(found := parsing.load(self.path))["text"])
            return zoned(found.spec, _machine_zone())
        name = self.template or DEFAULT_TEMPLATE
        if isinstance(spec := file.parse(template_text(name), name), Refusal):
            raise SetupError(spec.message)
        return zoned(spec, _machine_zone())


def _machine_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return get_localzone_name() or "UTC"
    except (LookupError, ValueError, OSError):  # TZ may hold a POSIX rule, which has no name.
        return "UTC"
