import csv
import os
import shutil
import socket

import pytest
import tautcloth

GRID = {
    "contact.friction": [0, 0.2, 0.4, 0.8],
    "gravity.z": [-2, -4, -6, -8],
    "cloth.sheet.material": ["silk", "denim"],
}


def test_rows_have_the_values_the_measures_and_the_failures(tmp_path):
    scene = tautcloth.Simulation(
        network={"nodes": [[0, 0, 0]], "masses": 1}, time={"frames": 3, "dt": 0.1}
    )
    runs = [{"gravity.z": -2}, {"gravity.z": "=down"}, {"gravity.z": -4, "time.frames": 5}]
    rows = tautcloth.sweep(
        scene, runs, lambda sim: {"z": sim["network"].positions[0, 2]}, out=tmp_path
    )
    assert [row.get("z") for row in rows] == [pytest.approx(-0.09), None, pytest.approx(-0.5)]
    assert "gravity" in rows[1]["error"]
    table = list(csv.DictReader((tmp_path / "results.csv").open()))
    assert [row["status"] for row in table] == ["ok", "failed", "ok"]
    assert table[1]["gravity.z"] == "'=down"


def test_a_stopped_sweep_repeats_no_finished_run(drape):
    out, seen, stops_at = drape.parent / "out", [], [4]

    def measure(sim):
        if any(len(seen) >= it for it in stops_at):
            raise KeyboardInterrupt
        seen.append(sim.parameters["contact.friction"])
        return {}

    values = {"contact.friction": [0.1 * it for it in range(8)], "time.frames": [2]}
    with pytest.raises(KeyboardInterrupt):
        tautcloth.sweep(drape, values, measure, out=out)
    finished = (out / "runs.jsonl").read_text().count("\n")
    with (out / "runs.jsonl").open("a") as journal:
        journal.write('\n["cut sh')
    seen.clear()
    stops_at.clear()
    assert len(tautcloth.sweep(drape, values, measure, out=out)) == 8
    assert finished > 0 and len(seen) == 8 - finished

    mesh = drape.parent / "meshes/sheet.obj"
    mesh.write_text(mesh.read_text().replace("v 0.0 0.0 0", "v 0.0 0.0 0.001"))
    tautcloth.sweep(drape, values, measure, out=out)
    assert len(seen) == 16 - finished


@pytest.fixture
def cluster(monkeypatch):
    """Two nodes on loopback. Ray asks the web which cloud it is in, so that goes to a shut port."""
    with socket.socket() as shut:
        shut.bind(("127.0.0.1", 0))
        for name, value in {
            "http_proxy": f"http://127.0.0.1:{shut.getsockname()[1]}",
            "no_proxy": "127.0.0.1,localhost",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
        }.items():
            monkeypatch.setenv(name, value)
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 80 << 20}
        nodes = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        try:
            nodes.add_node(**node)
            nodes.wait_for_nodes()
            yield nodes.address
        finally:
            nodes.shutdown()


def test_a_cluster_gives_the_local_bits_though_a_worker_is_killed(drape, cluster):
    local, grave, meshes = (
        tautcloth.sweep(drape, GRID),
        drape.parent / "killed",
        drape.parent / "meshes",
    )

    def measure(sim):
        import ray

        shutil.rmtree(meshes, ignore_errors=True)
        if sim.parameters["contact.friction"] == 0.4 and not grave.exists():
            grave.touch()
            os.kill(os.getpid(), 9)
        return {"node": ray.get_runtime_context().get_node_id()}

    remote = tautcloth.sweep(drape, GRID, measure, address=cluster)
    assert grave.exists() and len({row["node"] for row in remote}) == 2
    assert [row["checksum"] for row in remote] == [row["checksum"] for row in local]
    assert len({row["checksum"] for row in local}) == 32
