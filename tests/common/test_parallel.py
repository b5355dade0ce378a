import os

import numpy as np

from elecbert.common.parallel import ParallelMap, own_cores


def test_small_batches_go_to_workers_once_there_have_been_enough_and_keep_their_order():
    def work(texts):
        return np.array([(int(text), os.getpid()) for text in texts])

    on_all_cores, texts = ParallelMap(worth_it_from=5000), list(map(str, range(3001)))
    first, second = on_all_cores(work, texts), on_all_cores(work, texts)
    assert first[:, 0].tolist() == second[:, 0].tolist() == list(range(3001))
    assert set(first[:, 1]) == {os.getpid()}
    assert (os.getpid() in second[:, 1]) == (own_cores() == 1)
