"""Checks that installed fonts cover a text, since the renderer draws a missing glyph as a box and says nothing."""

import os
import struct
import sys
import unicodedata
from pathlib import Path

from icadb.common.errors import InputError

_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_CJK = ("Noto Sans CJK", "fonts-noto-cjk")
_FONT_OF_SCRIPT = {
    **dict.fromkeys(["Hani", "Hira", "Kana", "Hang", "Bopo"], _CJK),
    **dict.fromkeys(["Latn", "Cyrl", "Grek", "Zinh"], ("Noto Sans", "fonts-noto-core")),
    **dict.fromkeys(["Zyyy", "Zzzz"], ("Noto Sans Symbols", "fonts-noto")),
}


def require_fonts(text: str) -> None:
    # The renderer brings a font for ASCII. Spaces and format characters need no glyph.
    missing = {c for c in text if not c.isascii() and unicodedata.category(c) not in ("Cf", "Zs")}
    for path in _font_files():
        if not missing:
            break
        missing -= _covered(path, missing)
    if missing:
        fonts, packages = zip(*sorted({_font_for(character) for character in missing}), strict=True)
        raise InputError(
            f"No installed font has {' '.join(sorted(missing)[:8])}, which would come out as boxes. "
            f"Install {' and '.join(fonts)} (Debian and Ubuntu: apt install {' '.join(sorted(set(packages)))}), "
            "or save the figure as .json."
        )


def font_folders() -> list[Path]:
    """Where vl-convert looks for fonts."""
    home = Path.home()
    if sys.platform == "win32":
        return [Path(os.environ["SYSTEMROOT"], "Fonts"), home / "AppData/Local/Microsoft/Windows/Fonts"]
    if sys.platform == "darwin":
        return [Path("/System/Library/Fonts"), Path("/Library/Fonts"), home / "Library/Fonts"]
    return [Path("/usr/share/fonts"), Path("/usr/local/share/fonts"), home / ".fonts", home / ".local/share/fonts"]


def _font_files() -> list[Path]:
    """Largest first, as those cover most. macOS's LastResort is the font of the boxes themselves."""
    files = [file for folder in font_folders() for file in folder.rglob("*") if file.suffix.lower() in _SUFFIXES]
    usable = [file for file in files if file.is_file() and "LastResort" not in file.name]
    return sorted(usable, key=lambda file: -file.stat().st_size)


def _covered(path: Path, characters: set[str]) -> set[str]:
    from fontTools.ttLib import TTFont, TTLibError

    try:
        with TTFont(path, fontNumber=0, lazy=True) as font:
            # Made-up glyph names spare fontTools from parsing the outlines for the real ones.
            font.setGlyphOrder([str(glyph) for glyph in range(font["maxp"].numGlyphs)])
            glyphs = font.getBestCmap() or {}
    except (TTLibError, OSError, KeyError, struct.error):  # the renderer skips a broken font too
        return set()
    return {character for character in characters if ord(character) in glyphs}


def _font_for(character: str) -> tuple[str, str]:
    """A font that has the character, and its Debian package."""
    from fontTools.unicodedata import script, script_extension, script_name

    if "Kana" in script_extension(character) or unicodedata.east_asian_width(character) == "F":
        return _CJK  # the long vowel mark and full-width forms belong to no one script
    code = script(character)
    return _FONT_OF_SCRIPT.get(code) or (f"Noto Sans {script_name(code)}", "fonts-noto-core")
