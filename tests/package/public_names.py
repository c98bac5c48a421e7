"""Lists the library's public names, from clang's syntax tree."""

import re
import subprocess

LINE = re.compile(r"^([|` -]*)(\w+Decl) 0x\w+ (?:(?:parent|prev) 0x\w+ )*<.*?> (?:col|line|\S+):[\d:]+ ?(.*)")
SCOPES = {"NamespaceDecl", "CXXRecordDecl", "EnumDecl"}
WRAPPERS = {"ClassTemplateDecl", "FunctionTemplateDecl", "TypeAliasTemplateDecl", "VarTemplateDecl", "FriendDecl"}
NAMED = SCOPES | {
    "FieldDecl",
    "CXXMethodDecl",
    "FunctionDecl",
    "EnumConstantDecl",
    "TypeAliasDecl",
    "ConceptDecl",
    "VarDecl",
}
QUALIFIERS = {"referenced", "used", "constexpr", "class", "struct", "inline", "nested", "friend_undeclared"}


def public_names(command):
    """Qualified names, outside `detail` and private sections. `command` compiles a source that includes everything."""
    flags = ["-fsyntax-only", "-fno-color-diagnostics", "-Xclang", "-ast-dump", "-Xclang", "-ast-dump-filter=aperture"]
    tree = subprocess.run([*command, *flags], capture_output=True, text=True, check=True).stdout
    names = set()
    open_scopes = []  # each is [depth, qualified name or None to pass over it, whether its members are public]
    for line in tree.splitlines():
        if not (found := LINE.match(line)):
            continue
        depth, kind, words = len(found[1]), found[2], found[3].split()
        while open_scopes and open_scopes[-1][0] >= depth:
            open_scopes.pop()
        parent = open_scopes[-1] if open_scopes else [0, "", kind == "NamespaceDecl"]
        if kind == "AccessSpecDecl":
            parent[2] = words == ["public"]
            continue
        name = next((word for word in words if word not in QUALIFIERS), "")
        repeated = kind == "CXXMethodDecl" and " prev 0x" in line  # a member that is defined outside its class
        visible = parent[1] is not None and parent[2] and "implicit" not in words and name != "detail" and not repeated
        qualified = f"{parent[1]}::{name}".removeprefix("::")
        if visible and kind in NAMED and name.isidentifier() and name != "operator":
            names.add(qualified)
        inner = parent[1] if kind in WRAPPERS else qualified if kind in SCOPES else None
        open_scopes.append([depth, inner if visible else None, kind != "CXXRecordDecl" or "class" not in words])
    return names
