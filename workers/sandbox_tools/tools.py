"""The six tools as a model sees them. Their names are those that skills and agent files expect.

Every request pays for the specs, so they show only the main arguments. The others, and the other
names that models are used to, are accepted unannounced.
"""

import shlex
from datetime import timedelta
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from hq_core.base.errors import Refused
from hq_core.base.limits import COMMAND_TIME
from workers.base.tool import Reply, Tool
from workers.sandbox_tools.shell import Shell

Name = Annotated[str, Field(min_length=1, max_length=4096)]
# These say why a call is made, and change nothing about it.
REMARKS = ("description", "explanation", "instruction", "justification", "reason")
FILE_PATH = dict.fromkeys(("path", "file", "filename", "filePath", "absolute_path"), "file_path")
FOLDER = dict.fromkeys(("directory", "dir", "dir_path", "folder", "file_path"), "path")


class SandboxTool(Tool):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    synonyms: ClassVar[dict[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _normalise_arguments(cls, arguments: Any) -> Any:
        if not isinstance(arguments, dict):
            return arguments
        given = {k: v for k, v in arguments.items() if v is not None and k not in REMARKS}
        for synonym, name in cls.synonyms.items():
            if synonym in given and name not in given:
                given[name] = given.pop(synonym)
        # Some models fill in every argument, with an empty text for those they do not want.
        optional = [name for name, field in cls.model_fields.items() if not field.is_required()]
        return {k: v for k, v in given.items() if v != "" or k not in optional}

    async def run(self, shell: Shell) -> Reply:
        return await shell.call(self.called, self.model_dump())


class Bash(SandboxTool):
    """Runs a command, with no stdin. The folder and background jobs (`server &`) last between
    calls; variables do not. Long output is cut, and saved whole in a file."""

    called = "Bash"
    synonyms: ClassVar = {"cmd": "command", "timeout_ms": "timeout", "cwd": "workdir"}

    command: str = Field(min_length=1)
    timeout: float = Field(0, description="Milliseconds", allow_inf_nan=False)
    run_in_background: SkipJsonSchema[bool] = False
    workdir: SkipJsonSchema[str] = ""

    @field_validator("command", mode="before")
    @classmethod
    def _as_text(cls, command: Any) -> Any:
        if not isinstance(command, list) or not command:
            return command
        return command[0] if len(command) == 1 else shlex.join(map(str, command))

    async def run(self, shell: Shell) -> Reply:
        command = f"{{ {self.command}\n}} &" if self.run_in_background else self.command
        if self.workdir:
            command = f"cd -- {shlex.quote(self.workdir)} || exit; {command}"
        if "\0" in command:
            raise Refused("A command cannot hold a NUL character. Write it as an escape.")
        return await shell.run_command(command, self.time)

    @property
    def time(self) -> timedelta:
        # Nobody means a limit of under a second, so a small number is in seconds.
        seconds = self.timeout if self.timeout < 1000 else self.timeout / 1000
        within_limit = 0 < seconds < COMMAND_TIME.total_seconds()
        return timedelta(seconds=seconds) if within_limit else COMMAND_TIME


class Read(SandboxTool):
    """Reads a text file as numbered lines, a picture, a PDF, xlsx, docx or pptx."""

    called = "Read"
    only_reads = True
    synonyms: ClassVar = FILE_PATH | {"start_line": "offset", "page": "pages"}

    file_path: Name
    offset: int = Field(1, description="First line; negative counts from the end")
    limit: int = Field(0, description="Lines")
    column: int = 1
    encoding: str = ""
    pages: str = Field("", description="Of a PDF, such as 2-5", max_length=200)
    as_picture: bool = Field(False, description="See the PDF's pages")
    end_line: SkipJsonSchema[int] = Field(0, exclude=True)

    @field_validator("pages", mode="before")
    @classmethod
    def _as_text(cls, pages: Any) -> Any:
        return ",".join(map(str, pages)) if isinstance(pages, list) else pages

    @model_validator(mode="after")
    def _up_to_end_line(self) -> Self:
        if self.end_line > 0 and not self.limit:
            self.limit = self.end_line - max(self.offset, 1) + 1
        return self


class Write(SandboxTool):
    """Creates or replaces a whole file, with its folders."""

    called = "Write"
    synonyms: ClassVar = FILE_PATH | dict.fromkeys(("contents", "text", "file_text"), "content")

    file_path: Name
    content: str


class Edit(SandboxTool):
    """Replaces an exact text, which must occur once unless replace_all. Leave out Read's line
    numbers."""

    called = "Edit"
    synonyms: ClassVar = (
        FILE_PATH
        | dict.fromkeys(("old_str", "old_text", "oldString", "old"), "old_string")
        | dict.fromkeys(("new_str", "new_text", "newString", "new"), "new_string")
        | {"replaceAll": "replace_all"}
    )

    file_path: Name
    old_string: str
    new_string: str
    replace_all: bool = False
    encoding: str = ""


class Glob(SandboxTool):
    """Lists the files that match a pattern such as src/**/*.{ts,tsx}."""

    called = "Glob"
    only_reads = True
    synonyms: ClassVar = FOLDER | {"glob": "pattern"}

    pattern: Name
    path: str = ""


class Grep(SandboxTool):
    """Searches files for a ripgrep regex, skipping those that git ignores."""

    called = "Grep"
    only_reads = True
    synonyms: ClassVar = (
        FOLDER
        | dict.fromkeys(("-i", "case_insensitive"), "ignore_case")
        | {"query": "pattern", "regex": "pattern", "include": "glob", "limit": "head_limit"}
        | {"-C": "context", "-A": "after", "-B": "before", "-n": "line_numbers"}
        | {"-F": "literal", "-o": "only_matching"}
    )

    pattern: Name
    path: str = ""
    glob: str = Field("", max_length=4096)
    output_mode: Literal["content", "files_with_matches", "count"] = "content"
    ignore_case: bool = False
    context: int = Field(0, description="Lines around each match")
    multiline: bool = False
    offset: int = Field(0, description="Result lines to skip")
    head_limit: SkipJsonSchema[int] = 0
    type: SkipJsonSchema[str] = ""
    before: SkipJsonSchema[int] = 0
    after: SkipJsonSchema[int] = 0
    literal: SkipJsonSchema[bool] = False
    only_matching: SkipJsonSchema[bool] = False
    line_numbers: SkipJsonSchema[bool] = Field(True, exclude=True)  # they are always shown


SANDBOX_TOOLS: dict[str, type[SandboxTool]] = {
    tool.called: tool for tool in (Bash, Read, Write, Edit, Glob, Grep)
}
