"""A world as bytes. docs/formats.md lays out the format, which every later version must still read."""

import hashlib
import struct
from dataclasses import dataclass
from typing import BinaryIO, Self

import p3d
from p3d_apps.minecraft._blocks import BLOCKS, HOTBAR
from p3d_apps.minecraft._game import DISTANCE, Game, new_game
from p3d_apps.minecraft._land import Edits
from p3d_apps.minecraft._terrain import HEIGHT, SIDE, Cell, Column
from p3d_kits import Character

SEEDS = -(2**63), 2**63 - 1
_MAGIC, _VERSION = b"TinyMinecraft\n", 2
_STATE, _EDIT = struct.Struct("<q6dBBI"), struct.Struct("<iBiB")
_CELL = struct.Struct("<iBi")
_DIGEST = hashlib.sha256().digest_size
_FARTHEST = 10**9


class SaveError(ValueError):
    """A world that can't be read or written."""


@dataclass(frozen=True)
class Save:
    """All that is kept of a game. It never changes, so another thread may write it."""

    seed: int
    position: tuple[float, float, float]
    yaw: float
    pitch: float
    clock: float
    flying: int
    slot: int
    edits: Edits
    flowing: tuple[Cell, ...] = ()
    """Where water is about to move. Version 1 has none, so its water stays until it is disturbed."""

    @classmethod
    def of(cls, game: Game) -> Self:
        land, player = game.land, game.player
        pose = player.position, player.yaw % 360, player.pitch
        return cls(land.seed, *pose, game.clock, player.flying, game.slot, dict(land.edits), land.flow.cells)

    def game(self, distance: int = DISTANCE) -> Game:
        player = Character(p3d.Vec3(*self.position), self.yaw, self.pitch, flying=bool(self.flying))
        game = new_game(self.seed, distance, dict(self.edits), player, self.flowing)
        game.clock, game.slot = self.clock, self.slot
        return game

    def check(self, fault: str) -> None:
        x, y, z = self.position
        for name, value, least, most in (
            ("x", x, -_FARTHEST, _FARTHEST),
            ("y", y, 0, _FARTHEST),
            ("z", z, -_FARTHEST, _FARTHEST),
            ("yaw", self.yaw, 0, 360),
            ("pitch", self.pitch, -90, 90),
            ("clock", self.clock, 0, 10**12),
            ("flight", self.flying, 0, 1),
            ("slot", self.slot, 0, len(HOTBAR) - 1),
        ):
            if not least <= value <= most:
                raise SaveError(f"{fault}: the player's {name} is {value}, not from {least} to {most}")


class SaveEncoder:
    """Packs only the columns that changed since its last call, as packing holds up the other threads."""

    def __init__(self) -> None:
        self._columns: dict[Column, tuple[dict[Cell, int], bytes]] = {}

    def pack(self, save: Save) -> bytes:
        save.check("out of bounds")
        edits = b"".join([self._column(*each) for each in save.edits.items()])
        numbers = *save.position, save.yaw, save.pitch, save.clock
        state = _STATE.pack(save.seed, *numbers, save.flying, save.slot, len(edits) // _EDIT.size)
        flowing = b"".join([_CELL.pack(*cell) for cell in save.flowing])
        content = _MAGIC + _VERSION.to_bytes(2, "little") + state + edits + flowing
        return content + hashlib.sha256(content).digest()

    def _column(self, column: Column, blocks: dict[Cell, int]) -> bytes:
        if column not in self._columns or self._columns[column][0] is not blocks:
            self._columns[column] = blocks, b"".join([_EDIT.pack(*cell, blocks[cell]) for cell in blocks])
        return self._columns[column][1]


def unpack(file: BinaryIO) -> Save:
    """The caller puts the file's name before the message of a `SaveError`."""
    head = file.read(len(_MAGIC) + 2)
    if not head:
        raise SaveError("is empty")
    if not _MAGIC.startswith(head[: len(_MAGIC)]):
        raise SaveError("is not a TinyMinecraft world, or its start is damaged")
    version = int.from_bytes(head[len(_MAGIC) :], "little")
    if version > _VERSION:
        raise SaveError(
            f"is from a newer TinyMinecraft: its format is {version}, and this one reads up to {_VERSION}"
        )
    rest = file.read()
    body, digest = rest[:-_DIGEST], rest[-_DIGEST:]
    if len(body) < _STATE.size or hashlib.sha256(head + body).digest() != digest:
        raise SaveError("is damaged: it was cut short or changed")
    seed, x, y, z, yaw, pitch, clock, flying, slot, count = _STATE.unpack_from(body)
    end = _STATE.size + count * _EDIT.size
    if version < 1 or len(body) < end or len(body[end:]) % _CELL.size or (version == 1 and body[end:]):
        raise SaveError("is damaged: its header does not match its content")
    flowing = tuple(_CELL.iter_unpack(body[end:]))
    if any(cell[1] >= HEIGHT for cell in flowing):
        raise SaveError("is damaged: it has water above the top of the world")
    save = Save(seed, (x, y, z), yaw, pitch, clock, flying, slot, _edits(body[_STATE.size : end]), flowing)
    save.check("is damaged")
    return save


def _edits(records: bytes) -> Edits:
    edits: Edits = {}
    for x, y, z, block in _EDIT.iter_unpack(records):
        if y >= HEIGHT or block > len(BLOCKS):
            raise SaveError(f"is damaged: there can be no block of kind {block} at {(x, y, z)}")
        edits.setdefault((x // SIDE, z // SIDE), {})[x, y, z] = block
    return edits
