"""The commands that read other files: inputs, and the packages and classes that lie beside the paper."""

from __future__ import annotations

import re
from pathlib import Path

from verify.language import limits
from verify.language.embedding import load, normalised
from verify.language.errors import InputError, quoted
from verify.language.source import Source
from verify.language.tex import vocabulary
from verify.language.tex.conditionals import choice
from verify.language.tex.document import TexToken, Uncertainty
from verify.language.tex.interpreter import Interpreter
from verify.language.tex.meanings import Builtin, Doubtful, Primitives, guess
from verify.language.tex.tokens import File, TexError, find, is_command, placed, spelt

primitive = Primitives()


def file_of(path: str, text: str, folders: tuple[Path, ...]) -> File:
    text = normalised(text)
    return File(Source(path, text, ""), text, 0, len(text), folders)


def _enter(tex: Interpreter, path: Path, folders: tuple[Path, ...]) -> File:
    if len(tex.input.files) > limits.USE_DEPTH or any(file.source.file == str(path) for file in tex.input.files[1:]):
        raise TexError(f"reads {quoted(path.name)} inside itself, or inside more than {limits.USE_DEPTH} files")
    file = file_of(str(path), load(path), folders)
    if str(path) in tex.paper.sources:
        tex.input.searched += file.end
    file.source = tex.paper.sources.setdefault(str(path), file.source)
    tex.paper.readers.setdefault(str(path), tex.input.files[-1].source.file)
    tex.input.enter(file)
    return file


def append(tex: Interpreter, path: Path) -> None:
    """For a file whose place in the paper is not known, so that what the body redefines is in doubt."""
    tex.paper.appended.append(str(path))
    start = tex.input.files[0].source.line(0)
    for name, meaning in list(tex.meanings.items()):
        before = tex.preamble_meanings.get(name)
        if guess(meaning) != guess(before or Builtin(name)) and (before or vocabulary.is_standard(name)):
            cause = f"the paper does not read this file now, and changes {quoted(name)} on the way"
            tex.doubt_meaning(name, Uncertainty(start, cause, "Let the paper read this file."))
    _enter(tex, path, (*tex.input.files[0].folders, path.parent))


def _input(tex: Interpreter, token: TexToken, name: str, folders: tuple[Path, ...]) -> None:
    if not folders:
        raise TexError("cannot be used in a claim")
    if path := find(name, (*folders, *_search_path(tex))):
        if str(path) == tex.input.files[0].source.file:
            raise TexError("reads the paper inside itself")
        try:
            _enter(tex, path, folders)
        except InputError as error:
            _missing(tex, token, name, f"cannot be read: {error.message}")
    elif name.removesuffix(".tex") not in vocabulary.INSTALLED_INPUTS:
        _missing(tex, token, name, "is missing")


def _search_path(tex: Interpreter) -> list[Path]:
    """As in `\\def\\input@path{{sections/}{proofs/}}`."""
    listed = spelt(tex.expanded([TexToken(r"\input@path", tex.input.last)]))
    return [root / folder for root in tex.input.files[0].folders for folder in re.findall(r"\{([^{}]+)\}", listed)]


def _missing(tex: Interpreter, token: TexToken, name: str, state: str) -> None:
    remedy = "Restore the file, or take out the line that reads it."
    tex.paper.warnings.append(token.span.error(f"the file {quoted(name)} {state}", remedy))
    doubt = Uncertainty(token.span, f"the file {quoted(name)}, which may change this formula, {state}", remedy, True)
    tex.doubts.append(doubt)
    tex.packages[name] = False  # it may define anything, as a package may
    if not name.endswith(vocabulary.PICTURES):
        tex.paper.missing.append(name)
        for command in (*tex.own_macros(), *vocabulary.OPERATORS):
            if not isinstance(tex.meaning(command), Doubtful):
                tex.doubt_meaning(command, doubt)


@primitive("input @input @@input")
def _plain_input(tex: Interpreter, token: TexToken) -> None:
    if tex.input.peek() == "{":
        name = tex.name()
    else:
        name = ""
        while tex.input.peek() and (part := tex.next_expanded()).text != " ":
            if is_command(part.text) or part.text == "}":
                tex.input.push([part])
                break
            name += part.text
    _input(tex, token, name, tex.input.files[-1].folders)


@primitive("include")
def _include(tex: Interpreter, token: TexToken) -> None:
    name, folders = tex.name().removesuffix(".tex"), tex.input.files[-1].folders
    only = tex.hooks.get(r"\includeonly")
    tex.typeset(TexToken(r"\par", token.span))
    if only is None or name in (listed.removesuffix(".tex") for listed in _listed(spelt(only))):
        tex.input.push([TexToken(r"\par", token.span)])
        _input(tex, token, name, folders)
    else:
        tex.leave_out(name, token.span)


@primitive("includeonly")
def _include_only(tex: Interpreter, token: TexToken) -> None:
    tex.hooks[token.text] = tex.expanded(tex.input.argument())


@primitive("subfile subfileinclude includestandalone")
def _subfile(tex: Interpreter, token: TexToken) -> None:
    tex.input.optional()
    name, folders = tex.name(), tex.input.files[-1].folders
    tex.open(r"\begingroup", token.span)
    tex.input.push([TexToken(r"\endgroup", token.span)])
    path = find(name, folders)
    _input(tex, token, str(path or name), (path.parent, *folders) if path else folders)


@primitive("import inputfrom includefrom subimport subinputfrom subincludefrom")
def _import(tex: Interpreter, token: TexToken) -> None:
    tex.input.skip("*")
    folder, name, folders = tex.name(), tex.name(), tex.input.files[-1].folders
    bases = folders[:1] if token.text.startswith(r"\sub") else folders[-1:]
    _input(tex, token, name, (*(base / folder for base in bases), *folders))


@choice("IfFileExists")
def _exists(tex: Interpreter, token: TexToken) -> bool | None:
    name = tex.name()
    if find(name, tex.input.files[-1].folders):
        return True
    return False if name.endswith(".tex") or "." not in name else None  # it may be installed


@primitive("endinput")
def _end_input(tex: Interpreter, token: TexToken) -> None:
    file = tex.input.files[-1]
    if doubt := tex.doubt_at(token.span):
        tex.doubt_rest_of_file(doubt)
    elif (line_end := file.text.find("\n", max(file.position - 1, 0), file.end)) >= 0:
        file.end = line_end + 1


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


@primitive("documentclass documentstyle")
def _document_class(tex: Interpreter, token: TexToken) -> None:
    if tex.in_document:  # a subfile, whose preamble is not read
        tex.input.raw(r"(?:%.*+|[^%])*?(?:\\begin\s*\{document\}|\Z)")
        tex.input.files[-1].is_subfile = True
        return
    tex.in_preamble = True
    tex.hooks[r"\documentclass"] = options = tex.input.optional() or []
    _load(tex, token, tex.name() + ".cls", _listed(spelt(options)))


@primitive("usepackage RequirePackage RequirePackageWithOptions LoadClass LoadClassWithOptions")
def _use_package(tex: Interpreter, token: TexToken) -> None:
    span = token.span
    options, names = tex.input.optional() or [], _listed(tex.name())
    tex.input.optional()
    if names[1:]:
        others = [*placed([token.text, "["], span), *options, *placed(["]", "{", *",".join(names[1:]), "}"], span)]
        tex.input.push(others)
    inherited = tex.input.files[-1].options if token.text.endswith("WithOptions") else []
    for name in names[:1]:
        _load(tex, token, name + (".cls" if "Class" in token.text else ".sty"), [*_listed(spelt(options)), *inherited])


@primitive("PassOptionsToPackage PassOptionsToClass")
def _pass_options(tex: Interpreter, token: TexToken) -> None:
    options, name = tex.input.argument(), tex.name() + (".cls" if "Class" in token.text else ".sty")
    tex.hooks.setdefault(name, []).extend([*options, TexToken(",", token.span)])


def _load(tex: Interpreter, token: TexToken, name: str, options: list[str]) -> None:
    if name in tex.packages:
        return
    folders = tex.input.files[-1].folders
    path = find(name, folders)
    is_read = tex.packages[name] = path is not None and path.name not in vocabulary.KNOWN_PACKAGES
    if path and is_read:
        tex.input.push(placed([r"\makeatletter" if tex.input.at_is_letter else r"\makeatother"], token.span))
        try:
            file = _enter(tex, path, folders)
        except InputError as error:
            _missing(tex, token, name, f"cannot be read: {error.message}")
            return
        general = spelt(tex.hooks.get(r"\documentclass", []))
        file.options = [*_listed(general), *_listed(spelt(tex.hooks.get(name, []))), *options]
        tex.input.at_is_letter = True
    elif rf"\@package@{name[:-4]}" in tex.meanings:  # the prelude says what it changes
        tex.input.push(placed([rf"\@package@{name[:-4]}"], token.span))
    elif vocabulary.OWN_PACKAGE.fullmatch(name):
        _missing(tex, token, name, "is missing")
    elif name.endswith(".cls") and not path and name not in vocabulary.CLASSES:
        tex.paper.warnings.append(token.span.error(f"the class {quoted(name)} is not beside the paper, so is not read"))


@primitive("DeclareOption")
def _declare_option(tex: Interpreter, token: TexToken) -> None:
    name = "*" if tex.input.skip("*") else tex.name()
    tex.input.files[-1].declared[name] = tex.input.argument()


@primitive("ProcessOptions ExecuteOptions")
def _process_options(tex: Interpreter, token: TexToken) -> None:
    file = tex.input.files[-1]
    if token.text == r"\ExecuteOptions":
        chosen = _listed(tex.name())
    else:
        chosen = file.options if tex.input.skip("*") else [name for name in file.declared if name in file.options]
    tex.input.push([part for name in chosen for part in file.declared.get(name, [])])


@primitive("AtEndOfPackage AtEndOfClass")
def _at_end_of_file(tex: Interpreter, token: TexToken) -> None:
    tex.input.files[-1].after += reversed(_as_doubtful(tex, token, tex.input.argument()))


@primitive("AtBeginDocument AtEndPreamble AfterEndPreamble AfterPreamble")
def _at_begin_document(tex: Interpreter, token: TexToken) -> None:
    code = _as_doubtful(tex, token, tex.input.argument())
    if tex.in_preamble:
        tex.hooks.setdefault(r"\AtBeginDocument", []).extend(code)
    else:
        tex.input.push(code)


def _as_doubtful(tex: Interpreter, token: TexToken, code: list[TexToken]) -> list[TexToken]:
    """Code that is put off keeps the doubt of the place where it was given."""
    if doubt := tex.doubt_at(token.span):
        return [TexToken(r"\@ifunknown", doubt.span), *code, TexToken(r"\fi", doubt.span)]
    return code
