import httpx
from playwright.sync_api import expect

from games.live.models import Visit
from tests.support.players import new_link
from tests.support.playing import serious_findings

NO_WEBGL = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
  return kind.startsWith("webgl") ? null : getContext.call(this, kind, ...rest);
};
"""


def test_a_browser_without_webgl_is_told_so_and_takes_no_place(server, new_page, human_challenge):
    url = server.url + new_link(human_challenge).get_absolute_url()
    page = new_page()
    page.add_init_script(NO_WEBGL)
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket.url))

    page.goto(url)
    expect(page.get_by_role("status")).to_contain_text("This game needs WebGL 2")
    expect(page.get_by_role("button", name="Start")).to_be_disabled()
    assert serious_findings(page) == []
    assert Visit.objects.count() == 0

    # A study sends people straight to the waiting room.
    page.goto(server.url + httpx.post(url, timeout=60).headers["location"])
    expect(page.get_by_role("status")).to_contain_text("This game needs WebGL 2")
    assert sockets == []
