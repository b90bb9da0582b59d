"""No test is served by a store, or touches the user's cache. Those of the store itself name folders of their own."""

import os
from tempfile import TemporaryDirectory

_CACHE = TemporaryDirectory(prefix="lemmacheck-tests-")
os.environ |= {"LEMMACHECK_STORE": "off", "XDG_CACHE_HOME": _CACHE.name}
