"""Where the story is played: an install that can be stopped and started, and a terminal chat that types for Ana."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from datetime import datetime, timedelta

from rich.text import Text

from bot.surface import Outgoing
from engine.org.spec import Company
from engine.views.listings import LISTINGS, Rows
from store.clock import Clock
from surfaces.app.home import Home
from surfaces.app.install import Install
from surfaces.app.settings import Settings
from surfaces.demo.model import ScriptedModel
from surfaces.terminal.chat import ACCOUNT, Chat
from surfaces.terminal.screen import Screen

_PATIENCE = 60
_GLANCE = 0.02
_READ_A_SECOND = 70
_TYPED_A_SECOND = 35
_THINKING = 0.8


class Stuck(Exception):
    """The company did not do what the story waits for."""


class _WatchedChat(Chat):
    """Holds each card on the screen for as long as it takes to read, and then hands it to the story."""

    def __init__(self, stage: "Stage") -> None:
        super().__init__(stage.home, stage.screen)
        self._stage = stage

    async def send(self, message: Outgoing) -> str:
        message_id = await super().send(message)
        await self._stage.linger(len(_text(message)))
        self._stage.seen.append((message_id, _text(message)))
        return message_id

    async def edit(self, message_id: str, message: Outgoing) -> None:
        await super().edit(message_id, message)
        self._stage.seen.append((message_id, _text(message)))


class Stage:
    def __init__(self, home: Home, screen: Screen, company: Company, opens_at: datetime) -> None:
        self.home, self.screen = home, screen
        self._paced = screen.console.is_terminal
        self._spec = company
        self.model = ScriptedModel(_THINKING if self._paced else _THINKING / 10)
        self.clock = Clock()
        self.clock.glance = _GLANCE
        self.clock.shift = opens_at - self.clock.now()
        self.seen: list[tuple[str, str]] = []
        """The id and text of each message sent or edited since Ana last typed."""
        self._running = AsyncExitStack()

    async def start(self) -> None:
        """The settings are empty, so no key, token or database of the person's own is ever used."""
        self._install = install = Install(Settings(self.home, {}), models=self.model, clock=self.clock)
        self._chat = install.surfaces[Chat.name] = _WatchedChat(self)
        await self._running.enter_async_context(install.opened())
        self._company, _ = await install.found_first(self._spec)
        await install.seat_owner(self._company, [(Chat.name, ACCOUNT)])
        self._running.push_async_callback(_cancel, asyncio.create_task(install.run()))
        await self._chat.listening.wait()

    async def stop(self) -> None:
        await self._running.aclose()

    def skip(self, time: timedelta) -> None:
        self.clock.shift += time

    async def rows(self, listing: str) -> Rows:
        return await self._install.db.read(self._company, LISTINGS[listing])

    async def narrate(self, text: str) -> None:
        self.screen.aside(text)
        await self.linger(len(text))

    async def linger(self, characters: int) -> None:
        if self._paced:
            await asyncio.sleep(0.3 + characters / _READ_A_SECOND)

    async def type(self, line: str) -> None:
        console = self.screen.console
        console.print(Text("\nAna > ", "bold green"), end="")
        for letter in line:
            console.print(Text(letter), end="", soft_wrap=True)
            await asyncio.sleep(1 / _TYPED_A_SECOND if self._paced else 0)
        console.print()
        self.seen.clear()
        await self._chat.enter(line)

    async def press(self, message_id: str, label: str) -> None:
        buttons = (await self._chat.memory.shown(message_id)).buttons
        await self.type(next(f"/{number}" for number, key in buttons.items() if key.label == label))

    async def sees(self, words: str) -> str:
        """Wait for a message that holds these words, and return its id."""

        def found() -> list[str]:
            return [message_id for message_id, text in self.seen if words in text]

        await self.until(found, f"“{words}”")
        return found()[0]

    async def until(self, condition: Callable[[], object], what: str) -> None:
        for _ in range(int(_PATIENCE / _GLANCE)):
            if condition():
                return
            await asyncio.sleep(_GLANCE)
        raise Stuck(what)


def _text(message: Outgoing) -> str:
    return "\n".join(f"{block.label} {block.text}" for block in message.blocks)


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
