"""The model test, on one server and on three shards."""

import sys

from servers import MLOADC, ROOT, ServerTest


class OneServer(ServerTest):
    first_seed = 1

    def test_random_jobs_agree_with_the_model(self):
        said = self.call(sys.executable, "-B", ROOT / "test/model/check_model.py", MLOADC, "--store", self.cluster.url,
                         "--first-seed", str(self.first_seed), "--seeds", "8", seconds=1200)
        self.assertIn("8 seeds agree", said)


class ThreeShards(OneServer):
    shards = 3
    first_seed = 9
