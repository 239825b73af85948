"""Finds the paragraphs of a text that a CMS sent without line breaks, by readers' hashes."""

import re
from itertools import accumulate, pairwise

from app.articles.alignment import Outline
from app.articles.document import Block, hash_of, make_block, normalise

# A paragraph may end at a space or, where a CMS left out even that, at a sentence's end.
_PIECE = re.compile(r".+?(?:[.!?:。！？]+[\"'”’»)」]*\s*|\s+|$)")
# How far on a paragraph is looked for, past text that readers were not shown.
MAX_SKIPPED_PIECES = 500


def cut_as_seen(text: str, seen: Outline) -> list[Block]:
    """All of `text`, parted around each of the seen paragraphs that it holds."""
    pieces = _PIECE.findall(text)
    letters = list(map(normalise, pieces))
    whole = "".join(letters)
    offsets = [0, *accumulate(map(len, letters))]
    piece_at = {offset: index for index, offset in reversed(list(enumerate(offsets)))}
    cuts = [0]
    for value, length in zip(seen.hashes, seen.letters, strict=True):
        for start in offsets[cuts[-1] : cuts[-1] + MAX_SKIPPED_PIECES]:
            end = start + length
            if end in piece_at and hash_of(whole[start:end]) == value:
                cuts += [piece_at[start], piece_at[end]]
                break
    bounds = [*sorted(set(cuts) - {piece_at[len(whole)]}), len(pieces)]
    return [make_block("".join(pieces[start:end]).strip()) for start, end in pairwise(bounds)]
