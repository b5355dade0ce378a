"""MurmurHash3 of many slices of one buffer. scikit-learn gives the same numbers, from a Python string for each."""

import numpy as np

_PIECE = 1 << 16  # slices whose working arrays stay in the cache
_LONGEST = 1024  # bytes; each four of the longest slice cost a round of calls to numpy
_TAIL_MASKS = np.array([0, 0xFF, 0xFFFF, 0xFFFFFF], np.uint32)


def murmur_hashes(buffer: bytes, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The signed 32-bit hash, with a seed of 0, of each `buffer[start:end]`."""
    blocks = np.ndarray(len(buffer) + 1, "<u4", buffer + bytes(4), strides=(1,))  # the four bytes from each place
    sizes = np.minimum(ends - starts, _LONGEST).astype(np.int32)
    hashes = np.empty(len(starts), np.int32)
    for at in range(0, len(starts), _PIECE):
        piece = slice(at, at + _PIECE)
        hashes[piece] = _hashes(blocks, starts[piece], sizes[piece]).view(np.int32)
    for at in np.flatnonzero(sizes == _LONGEST).tolist():
        from sklearn.utils import murmurhash3_32

        hashes[at] = murmurhash3_32(buffer[starts[at] : ends[at]])
    return hashes


def _hashes(blocks: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    state, done, active = np.zeros(len(starts), np.uint32), 0, np.flatnonzero(sizes >= 4)
    while len(active):
        state[active] = _rotated(state[active] ^ _scrambled(blocks[starts[active] + done]), 13) * 5 + 0xE6546B64
        done += 4
        active = active[sizes[active] >= done + 4]
    state ^= _scrambled(blocks[starts + (sizes & ~3)] & _TAIL_MASKS[sizes & 3]) ^ sizes.view(np.uint32)
    state = (state ^ state >> 16) * 0x85EBCA6B
    state = (state ^ state >> 13) * 0xC2B2AE35
    return state ^ state >> 16


def _scrambled(blocks: np.ndarray) -> np.ndarray:
    return _rotated(blocks * 0xCC9E2D51, 15) * 0x1B873593


def _rotated(values: np.ndarray, bits: int) -> np.ndarray:
    return values << bits | values >> 32 - bits
