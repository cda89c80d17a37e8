"""What features act on. A text names one as {task}, which calls the method of that name before the clock starts.

Most make a new one each time. Those marked `once` set up a part of the business, at the size of the company. The first
post and the first brief come from an agent, and the rest are copies of them with new words.
"""

import asyncio
import functools
import itertools
import json
import re
import statistics
from dataclasses import replace

from benchmarks.features.business import add_note, mail_servers
from benchmarks.features.interfaces import Refused
from bot import script, showcase, tokens
from bot.commands import editing
from engine.actions import accounts, assigning, policy
from engine.authority import deciders, decisions
from engine.org import file, roster
from engine.org.editing import edited
from engine.org.spec import Context
from engine.org.spec.authority import Attachment
from engine.practices.coding import merges
from engine.practices.desk import tickets
from engine.practices.founding import applying, drafts
from engine.practices.marketing import posts, taste
from engine.practices.product import briefs
from engine.terms.refusal import Refusal
from engine.work import meetings
from engine.work.contracts import Contract
from tests.equipment import support as equipment
from tests.fakes.mail import letter
from tests.github.support import Site
from tests.harness import waiting
from tests.harness.scripts import Held, ask, call, report, say, write
from tests.marketing import support as marketing
from tests.product.test_briefs import brief


def once(make):
    @functools.wraps(make)
    async def made(self):
        if make not in self.made:
            self.made[make] = await make(self)
        return self.made[make]

    return made


def _ceo(tx):
    return roster.load(tx).actor("ceo")


class Things:
    def __init__(self, via):
        self.via, self.company, self.outside, self.made = via, via.company, via.outside, {}
        self.text, self.count, self.minds = via.inputs.text, via.inputs.count, via.company.minds
        self._numbers = itertools.count(11)
        self.afterwards = None
        """An exit stack that is closed after each attempt."""

    async def fill(self, text):
        parts = re.split(r"\{(\w+)\}", text)
        for at in range(1, len(parts), 2):
            parts[at] = await getattr(self, parts[at])()
        return "".join("" if part is None else str(part) for part in parts)

    async def do(self, text):
        reply = await script.do(self.company.install.services, self.company.id, await self.fill(text))
        if isinstance(reply, Refusal):
            raise Refused(f"Before it, {text}: {reply.message}")
        return reply

    def read(self, function, *args):
        return self.company.db.read(self.company.id, function, *args)

    def write(self, function, *args):
        return self.company.db.write(self.company.id, function, *args)

    def last(self, counter):
        return self.read(lambda tx: tx.last(counter))

    def until(self, statement):
        return waiting.until(lambda: self.company.sql(statement), patience=15, every=0.01)

    async def works(self, member, *steps):
        """Until her new task is done, or waits."""
        self.minds.script(member, "work", *steps)
        await self.do(f"/task {member} {self.text(10)}")
        await self.via.settle()
        return await self.last("task")

    async def connect(self, service, values, owner="company:", kind="machine", label=""):
        plan = accounts.plan_for(service, owner, kind, label)
        return (await self.company.install.keyring.connect(self.company.id, await self.read(_ceo), plan, values)).id

    # Everyday things

    async def word(self):
        return self.text(2).replace(" ", "")

    async def number(self):
        return next(self._numbers)

    async def common_word(self):
        return statistics.mode(self.text(2_000).split())

    async def words(self):
        return self.text(self.count["argument"])

    async def task(self):
        order = assigning.Brief("m9", Contract(self.text(10)))
        return await self.write(lambda tx: assigning.assign(tx, _ceo(tx), order).id)

    async def dropped_task(self):
        await self.do(f"/drop {(number := await self.task())}")
        return number

    async def note(self):
        return await self.write(add_note, self.via.inputs)

    async def decision(self):
        await self.works("m6", ask(f"May I spend $300 on {self.text(8)}?", context=self.text(600)[:3_900]))
        return await self.last("decision")

    async def project(self):
        await self.do(f"/newproject {(name := await self.word())}")
        return name

    async def archived_project(self):
        await self.do(f"/archive {(name := await self.project())}")
        return name

    async def newcomer(self):
        await self.do(f"/hire {(name := await self.word())} writer")
        return name

    async def context(self):
        """With an attachment."""
        name, guide = await self.word(), Attachment(name="guide.txt", text=self.text(self.count["brief"]))
        new = Context(id=name, scope="company", title=name, attachments=(guide,))
        await self.write(lambda tx: policy.edit(tx, _ceo(tx), "contexts", None, policy.written(new)))
        return name

    async def autonomy(self):
        """A line of the writer's."""
        await self.do('/setautonomy web.fetch "" boss "" "" "" {word}.test writer')
        role = (await self.read(roster.load)).roles["writer"]
        return editing.autonomy_args(role, role.autonomy[-1])["id"]

    async def level(self):
        return max(one.level for one in deciders.ladder(await self.read(roster.load))) + 1

    async def running_member(self):
        self.afterwards.push_async_callback(self.do, "/resume m5")
        return "m5"

    async def paused_member(self):
        await self.do("/pause m5")
        return "m5"

    @once
    async def partner(self):
        await self.do("/invite Pat approve")
        return "Pat"

    async def meeting(self):
        """M7 holds the floor until the attempt ends, or until the CEO speaks."""
        began, ended = asyncio.Event(), asyncio.Event()
        hers = "SELECT count(*) FROM meeting_lines WHERE author = 'ceo'"

        async def turn(_request):
            before = await self.company.sql(hers)
            began.set()
            while not ended.is_set() and await self.company.sql(hers) == before:
                await asyncio.sleep(0.005)
            return say(self.text(30))

        self.minds.script("m7", "other", turn)
        await self.do("/meet m7 m8 {words}")
        await waiting.until(began.is_set)
        self.afterwards.push_async_callback(
            self.until, "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM meetings WHERE state <> 'over')"
        )
        self.afterwards.callback(ended.set)
        return (await self.read(meetings.still_open))[-1].id

    async def token(self):
        return await self.write(lambda tx: tokens.create(tx, _ceo(tx), self.text(2), "view")[0].id)

    async def bot_token(self):
        return self.via.chats["telegram"].add_bot(f"{await self.word()}_bot").token

    async def exhibit(self):
        await self.do(f"/showcasenote {(title := await self.word())} {{words}}")
        return title

    @once
    async def slug(self):
        await self.exhibit()
        await self.do("/showcaseon")
        return (await self.read(showcase.door)).slug

    async def orders(self):
        await self.via.chat("slack", "/orders", files={"orders.csv": self.via.inputs.orders().encode()})

    async def unpriced_model(self):
        self.company.models.priced = False
        await self.works("m6")
        self.company.models.priced = True
        return self.company.models.name

    # Founding

    async def draft(self):
        """This company, with another name and mission."""
        changes = {"name": await self.word(), "mission": self.text(10)}
        return await self.write(lambda tx: drafts.keep(tx, edited(applying.current(tx), **changes)))

    async def changed_file(self):
        """This company's own file, with another mission."""
        return await self.read(lambda tx: file.dump(edited(applying.current(tx), mission=self.text(10))))

    async def description(self):
        self.minds.script("", "other", say(self.via.inputs.company_file(self.outside.shop.path)))
        return await self.words()

    async def website(self):
        proposal = {"context": self.text(100), "assignee": "m9", "title": self.text(4), "objective": self.text(20)}
        self.minds.script("", "other", say(json.dumps(proposal)))
        return self.outside.site.make_url("/")

    # Accounts and tools

    async def account(self):
        values = {"address": self.outside.board.url, "token": f"s3cret-{(login := await self.word())}"}
        return await self.connect("corkboard", values, label=login)

    @once
    async def own_account(self):
        return await self.connect(
            "corkboard", {"address": self.outside.board.url, "token": "s3cret-ana"}, "member:m4", "person"
        )

    @once
    async def board(self):
        await self.connect("corkboard", {"address": self.outside.board.url, "token": "s3cret-maya"}, "member:maya")

    async def effect(self):
        await self.board()
        await self.works("maya", call("corkboard.pin", text=self.text(8)))
        return await self.last("undo")

    @once
    async def mcp_entry(self):
        tools = (equipment.tool(f"tool{n}", self.text(20)) for n in range(self.count["tools"]))
        return equipment.Small(self.via.folder / "mcp", equipment.SEND, *tools).entry

    @once
    async def server(self):
        await equipment.add(self.company, await self.mcp_entry())
        return "chat"

    async def approval(self):
        """Of an MCP call."""
        await self.works("maya", equipment.use("send", await self.server(), text=self.text(8)))
        return await self.last("decision")

    @once
    async def grantable(self):
        await self.works("maya", write("draft.md", self.text(8)))
        return await self.last("decision")

    async def granted(self):
        await self.do("/always {grantable} {number}")
        return "files.write"

    # Code

    @once
    async def conflict(self):
        self.minds.script("lena", "work", write("price.txt", "4\n"), late := Held())
        await self.do("/task lena Set the price")
        await waiting.until(lambda: late.started, patience=15)
        self.minds.script("davi", "work", write("price.txt", "5\n"), report())
        await self.do("/task davi Raise the price")
        await self.until(f"SELECT 1 FROM merges WHERE task = {await self.last('task')} AND stage = 'over'")
        late.release()
        return (await self.until("SELECT id FROM merges WHERE state = 'conflict'"))[0][0]

    async def merge(self):
        number = await self.conflict()
        if (stuck := await self.read(merges.get, number)).state == "handed":
            await self.company.do(f"/drop {stuck.handed_to}")
        await self.until(f"SELECT 1 FROM merges WHERE id = {number} AND stage = 'over'")
        return number

    @once
    async def on_github(self):
        site = Site(self.outside.github, self.outside.shop.path)
        await site.git("push", site.remote, "main")
        await site.connects(self.company)
        await self.do(f"/github shop {site.repo}")

    async def shipment(self):
        """A merged task, whose pull request waits for approval."""
        await self.on_github()
        number = await self.works("davi", write(f"{await self.word()}.txt", self.text(8)), report())
        await self.until(f"SELECT 1 FROM shipments WHERE task = {number}")
        await self.via.settle()
        return number

    _same_shipment = once(shipment)

    async def unsent_task(self):
        number = await self._same_shipment()
        await self.via.settle()
        for one in await self.read(decisions.still_open):
            if one.call.get("capability") == "github.pr_create":
                await self.do(f"/decide {one.id} Decline")
        await self.until(f"SELECT 1 FROM shipments WHERE task = {number} AND push <> 'sending'")
        return number

    # The desk, posts and briefs

    @once
    async def mailbox(self):
        post = self.via.stack.enter_context(mail_servers())
        post.now, names = self.company.clock.now, ("address", "password", "imap", "smtp")
        await self.connect("mail", {name: getattr(post.login, name) for name in names}, kind="service")
        return post

    async def closed_desk(self):
        await self.mailbox()
        await self.company.do("/closedesk")

    async def open_desk(self):
        await self.mailbox()
        if not await self.read(tickets.desk):
            await self.do("/opendesk maya 700")

    async def mail(self, count):
        """Returns once it is time to look at the mailbox."""
        await self.open_desk()
        for n in range(count):
            sent = letter(self.text(self.count["brief"]), f"c{n}@client.test", self.text(4))
            await asyncio.to_thread((await self.mailbox()).deliver, sent)
        self.company.clock.advance(seconds=61)

    async def ticket(self):
        if len(waiting_now := await self.read(tickets.waiting)) < self.count["tickets"] // 2:
            wanted = await self.last("ticket") + self.count["tickets"]
            await self.mail(self.count["tickets"])
            await self.until(f"SELECT 1 FROM tickets WHERE id = {wanted} AND decision IS NOT NULL")
            return wanted
        return waiting_now[-1].id

    @once
    async def planned(self):
        await marketing.connect(self.company, "linkedin")
        self.company.install.invitations.address = self.via.office.origin
        await self.works("maya", marketing.plan(marketing.item(self.company, 7, self.text(40))))
        await self.do(f"/decide {await self.last('decision')} Approve")
        await self.until("SELECT 1 FROM posts")
        await self.write(lambda tx: [self._copy_post(tx) for _ in range(self.count["posts"])])

    def _copy_post(self, tx):
        first = posts.get(tx, 1).draft
        draft = first.model_copy(update={"text": first.text.replace(first.unsigned, self.text(40))})
        return posts.add(tx, "maya", "ceo", None, None, draft)

    async def post(self):
        await self.planned()
        return (await self.write(self._copy_post)).id

    async def missed_post(self):
        await self.planned()
        return await self.write(lambda tx: posts.move(tx, self._copy_post(tx), "missed").id)

    async def example(self):
        def save(tx):
            while len(taste.examples(tx)) < self.count["examples"]:
                taste.save(tx, _ceo(tx), self.text(40), (), None, liked=True)
            return max(one.id for one in taste.examples(tx))

        return await self.write(save)

    @once
    async def proposed(self):
        quote = self.text(12)
        for n in range(self.count["signals"]):
            await self.do(f"/signal Topic {n % 7}: {self.text(12) if n else quote}")
        await self.do("/proposing maya on")
        await self.works("maya", brief(("Users want it", "signal 1", quote)))

    async def brief(self, **changes):
        await self.proposed()
        changes = {"state": "taken", "decision": None} | changes
        return await self.write(
            lambda tx: briefs.save(tx, replace(briefs.get(tx, 1), id=tx.next("brief"), **changes)).id
        )

    async def due_brief(self):
        return await self.brief(state="shipped", checks=[briefs.Check(30)])
