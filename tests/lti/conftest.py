import pytest

from lti_app.lti.platforms import add_platform
from tests.support.other_platform import OtherPlatform
from tests.support.site import serving


@pytest.fixture
def other(bare_site):
    platform = OtherPlatform(bare_site.url)
    with serving(platform.make_app, "localhost") as url:
        with bare_site.database.begin() as session:
            add_platform(
                session,
                issuer=url,
                client_id="client",
                deployment_ids=["deployment"],
                auth_url=f"{url}/auth",
                token_url=f"{url}/token",
                jwks_url=f"{url}/jwks",
                allow_loopback=True,
            )
        yield platform
