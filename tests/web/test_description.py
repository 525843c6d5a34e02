import subprocess
import sys

import hypothesis

from aocstore import classes
from aocstore.directory import Directory, read_components


def test_every_answer_fits_the_openapi_description(server, zoo, tmp_path):
    Directory(zoo).load(read_components("docs/samples/mail.jsonl"))
    classes.scan(zoo, "aocstore/incremental")
    served = server(zoo.path)
    served.client.get("/api/lattice")  # This may compile.
    settings = tmp_path / "schemathesis.toml"
    settings.write_text(
        '[parameters]\n"path.id" = 2\n"query.name" = "libtls"\n"query.victim" = "postbox"\n'
    )
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "--config-file", settings, "run"),
        f"{served.url}/api/openapi.json",
        f"--header=Authorization: Bearer {served.token}",
        "--exclude-path=/api/events",  # These never end.
        "--exclude-path=/api/directory/watch",
        "--checks=all",
        # The store refuses more than a schema can say, such as a revision that it has not reached.
        "--exclude-checks=positive_data_acceptance",
        "--phases=coverage,fuzzing",
        f"--max-examples={hypothesis.settings().max_examples // 10}",
        "--seed=1",
        "--generation-database=none",
        "--suppress-health-check=all",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert zoo.revision > 3
    assert zoo.verify().ok
