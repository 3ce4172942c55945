// Parallel Transporter's job scripts and job variable files. SQL stands in strings, and is parsed later.
//
// By now comments are blank, SET and INCLUDE are carried out, and a Variable is left only where it has no value.
// Real scripts are loose with commas and semicolons, so most are optional.
parser grammar Transporter;

job: (USING (CHARACTER | CHAR) SET charset = jobLabel)? DEFINE JOB title = jobLabel description? '(' jobItem* ')' ';'?;
jobItem: (schemaDefinition | operatorDefinition | jobStep | application) ';'?;

jobVariables: (jobAssignment | ',' | ';')*;
jobAssignment: word '=' jobValue;
jobValue: jobText | '[' (jobText ','?)* ']';
jobText: textPart (Concatenation textPart)*;
textPart: String | QuotedName | Variable | '-'? Digits | Fraction;
jobLabel: String | Variable | word (('-' | '.') (word | Digits))*;
description: DESCRIPTION jobText;

schemaDefinition
  : DEFINE SCHEMA title = jobLabel (description | ADJUST UNICODE)*
    (schemaColumns
     | DELIMITED? (FROM? (TABLE | SELECT) DELIMITED?)? jobText
     | FROM SELECT DELIMITED? OF OPERATOR producer = jobLabel ('(' ')')?)
  ;
schemaColumns: '(' schemaColumn (','? schemaColumn)* ','? ')';
schemaColumn: word (schemaType | '(' schemaType ')') (typeAttribute | NOT NULL_)*;
schemaType
  : typeName
  | ANSIDATE
  | INTDATE
  | VARDATE typeSize FORMATIN (jobText | '(' jobText ')') FORMATOUT (jobText | '(' jobText ')')
  | other = Word ('(' Digits Word? ')')? (AS Word BY NAME)?
  ;

operatorDefinition
  : DEFINE OPERATOR jobLabel ('(' ')')? description? TYPE kind = word role = (PRODUCER | CONSUMER | STANDALONE | COMMAND)?
    ((INPUT | OUTPUT)? SCHEMA (schema = jobLabel | '*' | schemaColumns))? attributeList?
  ;
attributeList: (ATTRIBUTES | ATTR) '(' (attribute | ',')* ')';
attribute: ((VARCHAR | INTEGER | INT) typeSize? | '(' (VARCHAR | INTEGER) ')')? ARRAY? word ('=' jobValue)?;

jobStep: STEP jobLabel description? '(' application ';'? ')';
application: applyClause (',' applyClause)* (jobSelect (UNION ALL jobSelect)*)?;
applyClause: APPLY groupOption* dmlChoice? TO OPERATOR '(' operatorUse ')';
dmlChoice: dmlGroup (','? dmlGroup)* | CASE (WHEN expression THEN dmlChoice)+ (ELSE dmlChoice)? END;
dmlGroup: ('(' groupStatement (','? groupStatement)* ','? ')' | groupStatement) groupOption*;
groupStatement: GeneratedInsert jobText? | jobText;
groupOption: dmlOption | INSERT FOR (MISSING UPDATE?)? ROWS | SERIALIZE (ON? '(' word (',' word)* ')' | OFF);

jobSelect: SELECT ('*' | selectedColumn (',' selectedColumn)*) FROM OPERATOR '(' operatorUse ')' where?;
selectedColumn: expression (AS word)?;
operatorUse: jobLabel ('(' (DELIMITED? (table = jobText | schemaName = word))? ')')? ('[' instances = jobText? ']')? attributeList?;
