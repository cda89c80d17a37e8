import pytest

from engine.connectors.browser import chromium
from tests.harness.process import installed

pytestmark = pytest.mark.slow


async def test_a_person_can_make_one_member_s_browser_forget_and_needs_a_terminal_to_sign_it_in(company):
    await (await company.start()).stop()
    async with installed(company.env) as staffroom:
        hers, his = (chromium.profile_of(staffroom.home.folder, company.id, name) for name in ("maya", "sam"))
        hers.mkdir(parents=True)
        his.mkdir()

        assert "at a terminal" in (await staffroom.run("browser", "Maya")).err
        assert "forgotten" in (await staffroom.run("browser", "Maya", "--forget")).out
        assert (hers.exists(), his.exists()) == (False, True)
