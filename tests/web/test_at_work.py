"""Search and the calendar in a running company. The search services are stand-ins with their documented answers."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from engine.accounts.book import Plan
from engine.org import roster
from tests.harness.company import spec
from tests.harness.scripts import call, heard
from tests.web.test_calendar import dav, server, values  # noqa: F401

ROLES = "[{id: writer, title: Writer, function: Writes., capabilities: [web.*, calendar.*, browser.*]}]"


@pytest.fixture
async def engines():
    async def serve(request):
        hit = {"title": "Tea &amp; cake", "url": str(site.make_url("/page"))}
        match request.method, request.path:
            case "GET", "/search" if request.query["format"] == "json":
                return web.json_response({"results": [hit | {"content": request.query["q"]}]})
            case "GET", "/res/v1/web/search" if request.headers["X-Subscription-Token"] == "good-key":
                return web.json_response({"web": {"results": [hit | {"description": request.query["q"]}]}})
            case "GET", "/res/v1/web/search":
                return web.json_response({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, status=422)
            case "POST", "/search" if request.headers["Authorization"] == "Bearer good-key":
                return web.json_response({"results": [hit | {"content": (await request.json())["query"]}]})
            case "POST", "/search":
                return web.json_response({"detail": {"error": "Unauthorized"}}, status=401)
        status = {"/closed/search": 403, "/spent/search": 432}.get(request.path, 200)
        return web.Response(text="Tea is $3.", status=status)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", serve)
    async with TestServer(app, host="127.0.0.1") as site:
        yield str(site.make_url("/"))


@pytest.fixture
async def c(company):
    return await company.start(spec(roles=ROLES))


async def connect(c, connector, entered):
    ceo = await c.db.read(c.id, lambda tx: roster.load(tx).actor("ceo"))
    return await c.install.keyring.connect(c.id, ceo, Plan(connector, "member", "maya", "service"), entered)


@pytest.mark.parametrize(("engine", "charged"), [("searxng", []), ("brave", ["0.005"]), ("tavily", ["0.008"])])
async def test_she_searches_reads_a_result_unasked_and_pays_that_engine_s_price(c, engines, engine, charged):
    await connect(c, engine, {"url": engines, "key": "good-key"})
    c.minds.script("maya", "work", call("web.search", query="chá & bolo"), call("web.fetch", url=f"{engines}page"))
    await c.do("/task Maya Find the price of tea")
    await c.task(1, "done")

    told = heard(c.minds.asked("maya", "work")[-1])
    assert f"Tea & cake\n{engines}page\nchá & bolo" in told
    assert "Tea is $3." in told
    assert [row["usd"] for row in await c.show("ledger", purpose="service")] == charged


async def test_a_search_account_that_does_not_work_is_refused_with_its_cause(c, engines):
    for engine, path, words in [
        ("brave", "", "turned that login down"),
        ("tavily", "", "turned that login down"),
        ("tavily", "spent", "quota"),
        ("searxng", "closed", "search.formats"),
        ("searxng", "blog", "does not answer as SearXNG"),
    ]:
        assert words in (await connect(c, engine, {"url": engines + path, "key": "bad-key"})).message


async def test_she_books_her_own_time_but_an_invitation_and_a_click_wait_for_a_person(c, server):  # noqa: F811
    await connect(c, "calendar", values(server))
    when = {"start": "2027-07-01T14:00", "end": "2027-07-01T15:00"}
    invite = call("calendar.invite", title="Demo", attendees=["bo@client.test"], **when)
    click = call("browser.click", url=server, click="Next")
    c.minds.script("maya", "work", call("calendar.create", title="Focus", **when), invite, click)
    await c.do("/task Maya Plan the week")

    assert "May I send this invitation as ana" in (await c.decision(1))["question"]
    saved = await dav("GET", f"{server}/ana/work/")
    assert "DTSTART:20270701T130000Z" in saved
    assert "Demo" not in saved
    await c.do("/decide 1 Approve")
    assert (await c.decision(2))["capability"] == "browser.click"
    assert "mailto:bo@client.test" in (await dav("GET", f"{server}/ana/work/")).replace("\r\n ", "")


async def test_an_address_that_a_search_only_echoes_waits_for_a_person(c, engines):
    await connect(c, "searxng", {"url": engines})
    hers = f"{engines}page?customers=bea"
    c.minds.script("maya", "work", call("web.search", query=hers), call("web.fetch", url=hers))
    await c.do("/task Maya Find the price of tea")
    assert (await c.decision(1))["question"] == "May I read this page?"
