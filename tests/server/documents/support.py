"""Short ways to say what a document holds, and what it becomes."""

from pathlib import Path

from clarifystl.documents import (
    AnswerLine,
    Approval,
    Interpretation,
    Notes,
    Proposal,
    StoredFormula,
    apply_edits,
    load,
    parse,
)
from clarifystl_models.analysis import Waiver

FORMULA = Notes(StoredFormula("G(a -> b)", ("3fa2c1",)))
AWKWARD = Notes(
    StoredFormula(
        'G(|x - y| < 2*a*b & (c | !d_e_) -> F[0,0.2](mode == "a;b"))',
        ("3fa2c1", "9b01de"),
        "covers 1 of 3 sentences",
    ),
    (
        Waiver("vague-temporal", 'as "soon" as', "set by *the* supplier | see <b>, `x` and y_"),
        Waiver("vague-numerical", "high"),
    ),
    AnswerLine("vague-conditional", "if needed", "x < 5"),
    Interpretation('The *unit* shall:\n- keep "x_" < 5 | [y]\n- stop.', ("77c0d4", "0a1b2c")),
    (
        Approval("Lead (safety), site 2", "2026-12-25", "agreed: see *minutes*", ("5e01a9c2",)),
        Approval("QA", "2026-12-26", "", ("5e01a9c2",)),
    ),
    Proposal("The pump shall be off.", ("77c0d4",)),
)

SAMPLES = {
    "markdown": """\
# Pump

**REQ-1**: The *pump* shall stop
promptly when `V_max` is [exceeded](a.md).

- REQ-2: The valve shall close.
- REQ-3: The lamp shall light.

> REQ-4: The fan shall run
> slowly.

REQ-5: The unit shall do the following:

1. log the fault
2. stop the motor

### REQ-6: Doors

The doors shall unlock.

**Rationale:** People must get out.

| ID | Requirement |
|----|-------------|
| REQ-7 | The horn shall **sound**. |
| REQ-8 | The brake shall hold.

!!! warning "Heat"
    REQ-9: The heater shall cool.

<table>
<tr><th>ID</th><th>Mode</th><th>Requirement</th></tr>
<tr><td>REQ-10</td><td rowspan="2">Park</td><td>The <b>gear</b> shall
  lock.</td></tr>
<tr><td>REQ-11<td>The load shall be &lt; 5 t.</tr>
</table>

End.
""",
    "rst": """\
Pump
====

REQ-1: The *pump* shall stop
promptly when ``V_max`` is `exceeded <a.html>`_.

- REQ-2: The valve shall close.
- REQ-3: The lamp shall light.

REQ-4
   The fan shall run
   slowly.

REQ-5: The unit shall do the following:

1. log the fault
2. stop the motor

.. list-table::
   :header-rows: 1
   :widths: 10 40

   * - ID
     - Requirement
   * - REQ-6
     - The doors shall
       unlock.

+-------+----------------+------+
| ID    | Requirement    | Test |
+=======+================+======+
| REQ-7 | The horn shall | T    |
|       | **sound**.     |      |
+-------+----------------+------+
| REQ-8 | It shall hold. | A    |
+-------+----------------+------+

======  =====================  ====
ID      Requirement            Test
======  =====================  ====
REQ-9   The brake shall hold.  T
REQ-10  The gear shall drop.
======  =====================  ====

.. note:: REQ-11: The heater shall
   cool.

.. csv-table::
   :header: "ID", "Requirement"
   :widths: 10, 40

   REQ-12, "If hot, the *fan* shall
   run."
   REQ-13, The gate shall shut.

+--------+------+-----------------------+
| ID     | Mode | Requirement           |
+========+======+=======================+
| Brakes of the front axle              |
+--------+------+-----------------------+
| REQ-14 | Park | The gear shall lock.  |
+--------+      +-----------------------+
| REQ-15 |      | The lamp shall blink. |
+--------+------+-----------------------+

End.
""",
    "text": """\
1 Pump

REQ-1: The pump shall stop
promptly.
REQ-2: The valve shall close.

REQ-3: The unit shall do the following:
  a) log the fault
  b) stop the motor

- REQ-4: The lamp shall light.
- REQ-5: The fan shall run.""",
    "csv": """\
ID,Requirement,Rationale
REQ-1,The pump shall stop promptly.,Safety
REQ-2,"If the door is ""open"", the valve shall close.",
REQ-3,"The unit shall do the following:
a) log the fault
b) stop the motor"
REQ-4,The 5" lamp shall light.,None
""",
    "strictdoc": """\
[DOCUMENT]
TITLE: Pump

[REQUIREMENT]
UID: REQ-1
STATEMENT: The pump shall stop promptly.

[REQUIREMENT]
UID: REQ-2
TITLE: Valve
STATEMENT: >>>
The *valve* shall close
as in [LINK: REQ-1].
<<<
RATIONALE: Safety
COMMENT: Agreed.
RELATIONS:
- TYPE: Parent
  VALUE: REQ-1
""",
}


def found(source, format="markdown", name=None):
    document = parse(source, format, path=name and Path(name))
    return [(requirement.id, requirement.text) for requirement in document.requirements]


def read(path):
    return [(requirement.id, requirement.text) for requirement in load(path).document.requirements]


def left_out(document):
    return [each.passage.text for each in document.skipped]


def texts(source, format="markdown", name=None):
    return [text for _, text in found(source, format, name)]


def rewritten(source, text, format="markdown", index=0):
    document = parse(source, format)
    result = apply_edits(source, document.rewrite(document.requirements[index], text))
    assert texts(result, format)[index] == text
    return result


def noted(source, notes=FORMULA, format="markdown"):
    """The source with these notes on every requirement."""
    document = parse(source, format)
    return apply_edits(source, document.set_notes((r, notes) for r in document.requirements))


def docutils_messages(source):
    from docutils import nodes
    from docutils.core import publish_doctree

    settings = {"report_level": 2, "halt_level": 5, "warning_stream": False}
    tree = publish_doctree(source, settings_overrides=settings)
    return sorted(message[0].astext() for message in tree.findall(nodes.system_message))
