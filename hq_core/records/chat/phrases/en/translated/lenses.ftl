### The lenses of the roles that HQ comes with.

turns-owner-words-into = Turns the owner's words into specified work, and accepts it.
answers-from-data-lookups = Answers from data, with the lookups. Makes spreadsheets, charts, slides and PDFs.
writes-edits-text-people = Writes and edits text for people, such as letters, pages and documentation.
changes-code-repository-proves = Changes code in a repository, and proves the change with tests.
reads-work-investigates-fault = Reads work or investigates a fault with fresh eyes, and reports findings. Changes nothing.
answers-question-from-open = Answers a question from the open web, with sources. Sees no surface.
