"""A seeded, stratified split that keeps the copies of a post on one side."""

import numpy as np

from elecbert.common.errors import ElecbertError


def held_out(labels: np.ndarray, groups: np.ndarray, share: float, seed: int) -> np.ndarray:
    """True for the validation rows: about `share` of each class, and never all of one."""
    groups = np.unique(groups, return_inverse=True)[1]
    classes = int(labels.max()) + 1
    members = np.bincount(groups * classes + labels, minlength=(groups.max() + 1) * classes).reshape(-1, classes)
    sizes = members.sum(axis=0)
    # A post copied too often to fit stays in training, and does not push the rest of its class out.
    fitting = members[(members <= np.ceil(share * sizes)).all(axis=1)].sum(axis=0)
    room = np.minimum(np.maximum(np.round(share * fitting), 1), sizes - 1).astype(int)

    # Each group is drawn with the same probability, whatever its size, as long as its classes have room. Posts
    # without copies go last, so that they fill what is left and do not crowd the large groups out.
    random = np.random.default_rng(seed)
    chosen = np.zeros(len(members), dtype=bool)
    order = random.permutation(len(members))
    alone = members.sum(axis=1)[order] == 1
    drawn = random.random(np.sum(~alone)) < share

    def take_while_room(candidates: np.ndarray) -> None:
        for group in candidates:
            if (members[group] <= room).all():
                chosen[group] = True
                room[:] -= members[group]

    take_while_room(order[~alone][drawn])
    for label in range(classes):
        singles = order[alone & (members[order, label] == 1)][: room[label]]
        chosen[singles] = True
        room[label] -= len(singles)
    if room.any():
        take_while_room(order[~alone][~drawn])
    if not chosen.any():
        raise ElecbertError(f"{len(members):,} distinct posts are too few to hold any out for validation. Add more.")
    return chosen[groups]
