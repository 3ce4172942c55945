"""A random task of scenario.py as a Parallel Transporter job of three steps."""

import scenario


def quoted(sql):
    return "'" + sql.strip().replace("'", "''") + "'"


def group(label, options):
    statements = [quoted(line) for statement in label.statements
                  for line in scenario.statement_sql(statement).splitlines()]
    return f"({', '.join(statements)}) {options.replace('DO INSERT', 'INSERT')}"


def names(tables, prefix=""):
    return "[" + ", ".join(f"'{prefix}{table.name}'" for table in tables) + "]"


def random_groups(chance, tables):
    """Gives the APPLY's text, and each label with the actions that choose it. CASE takes the first true branch."""
    labelled = [scenario.random_label(chance, f"label{number}", tables) for number in range(chance.randint(1, 4))]
    if chance.random() < 0.3:
        return ", ".join(group(*one) for one in labelled), [(label, None) for label, _ in labelled]
    text, applies, left = "CASE", [], {*scenario.ACTIONS, "Z", ""}
    for label, options in labelled:
        if label is labelled[-1][0] and applies and chance.random() < 0.5:
            actions, text = left, f"{text}\n ELSE"
        else:
            actions = set(chance.sample(scenario.ACTIONS, chance.randint(1, 2)))
            text += f"\n WHEN UPPER(op) IN ({', '.join(map(quoted, sorted(actions)))}) THEN"
        text += " " + group(label, options)
        applies.append((label, actions & left))
        left = left - actions
    return text + " END", applies


def random_job(chance, tables, folder, size, keys):
    """As scenario.random_task. The first and last steps each add a row to `steps`."""
    fields = list(scenario.random_record(chance, tables, keys))
    groups, applies = random_groups(chance, tables)
    selects, imports = [], []
    for number in range(chance.randint(1, 2)):
        has_quotes = chance.random() < 0.4
        records = [scenario.random_record(chance, tables, keys, has_quotes) for _ in range(size)]
        numbered = scenario.write_input(chance, folder / f"in{number}.txt", records, has_quotes)
        skipped = chance.choice([0, 0, 2])
        filtered = chance.random() < 0.5
        quoting = f", QuotedData = 'Optional', RecordErrorFileName = 'bad{number}.txt'" if has_quotes else ""
        selects.append(f"SELECT * FROM OPERATOR ($FILE_READER(rec) ATTR (FileName = 'in{number}.txt', "
                       f"SkipRows = {skipped}{quoting}))" + " WHERE CAST(step AS INTEGER) >= 0" * filtered)
        imports.append(([(place, record) for place, record in numbered
                         if place > skipped and (not filtered or int(record["step"]) >= 0)], applies))
    drops = ", ".join(f"('DROP TABLE {kind}_{table.name};')" for table in tables for kind in ("ET", "UV"))
    text = f"""DEFINE JOB model (
SET TargetUserName = 'model';
DEFINE SCHEMA rec ({', '.join(f'{name} VARCHAR(12)' for name in fields)});
STEP tidy (APPLY {drops}, ('INSERT INTO steps VALUES (1);') TO OPERATOR ($DDL ATTR (ErrorList = '3807')););
STEP change (APPLY {groups}
  TO OPERATOR ($UPDATE ATTR (TargetTable = {names(tables)}, ErrorTable1 = {names(tables, 'ET_')},
                             ErrorTable2 = {names(tables, 'UV_')}))
  {' UNION ALL '.join(selects)};);
STEP note (APPLY ('INSERT INTO steps VALUES (2);') TO OPERATOR ($DDL););
);
"""
    return text, [label for label, _ in applies], imports
