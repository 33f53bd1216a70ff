import threading

import pytest

import ksweep
from studies import blobs

SPEC = {"cluster": ["kmeans", "hierarchical"], "k": "2..6", "evidence": {"resamples": 50, "null_draws": 39}}
DATA = blobs(3000, apart=4)
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}


def outputs(**options):
    result = ksweep.run(SPEC, DATA, report=False, **options)
    return [result.files.file(name) for name in ("results.json", "labels.csv", "members.csv")]


@pytest.fixture
def expected(tmp_path, monkeypatch):
    contents = outputs()
    monkeypatch.setenv("KSWEEP_CACHE", str(tmp_path))
    return contents


def test_local_processes_give_the_same_bytes(expected):
    assert outputs(jobs=2) == expected


@pytest.mark.parametrize("after", [0, 3])
@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_dask_cluster_gives_the_same_bytes_though_a_worker_is_killed(expected, monkeypatch, after):
    import psutil
    from distributed import Client, LocalCluster

    sent = []
    killed = []
    done = threading.Event()
    submit = Client.submit

    def noting_submit(client, work, *arguments, **more):
        sent.extend(arguments)
        return submit(client, work, *arguments, **more)

    monkeypatch.setattr(Client, "submit", noting_submit)
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, silence_logs=60, **LOOPBACK) as cluster:

        def kill_a_busy_worker():
            while not done.wait(0.01):
                for nanny in cluster.workers.values():
                    if len(sent) > after and cluster.scheduler.workers[nanny.worker_address].processing:
                        psutil.Process(nanny.pid).kill()
                        killed.append(nanny.pid)
                        return

        killer = threading.Thread(target=kill_a_busy_worker)
        killer.start()
        try:
            on_cluster = outputs(scheduler=cluster.scheduler_address)
        finally:
            done.set()
            killer.join()
    assert on_cluster == expected and killed
    assert sum(len(getattr(item, "space", ())) == len(DATA) for item in sent) == 2  # the table, and the scaled table


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_dask_cluster_of_one_thread_gives_the_same_bytes(expected):
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, threads_per_worker=1, processes=True, silence_logs=60, **LOOPBACK) as cluster:
        assert outputs(scheduler=cluster.scheduler_address) == expected
