// Names, types and expressions, which commands and SQL share.
parser grammar Expressions;

// Keywords are soft. After a colon, and in a command, any word but an operator is a name.
word
  : ~( String | HexString | Digits | Fraction | Path | RawText | Stray | DotStar | Concatenation | Inequality
     | Introducer | '(' | ')' | ',' | '.' | ':' | ';' | '+' | '-' | '*' | '/' | '**' | '=' | '<' | '<=' | '>' | '>='
     | GeneratedInsert | Variable | '[' | ']'
     | AND | BETWEEN | IN | IS | LIKE | MOD | NOT | NULL_ | OR )
  ;

// In SQL, neither are the words that could also continue the statement.
name
  : ~( String | HexString | Digits | Fraction | Path | RawText | Stray | DotStar | Concatenation | Inequality
     | Introducer | '(' | ')' | ',' | '.' | ':' | ';' | '+' | '-' | '*' | '/' | '**' | '=' | '<' | '<=' | '>' | '>='
     | GeneratedInsert | Variable | '[' | ']'
     | AND | BETWEEN | IN | IS | LIKE | MOD | NOT | NULL_ | OR | EQ | NE | LT | LE | GT | GE
     | ALL | ANY | AS | BY | CASE | CASE_N | CAST | CHECK | COLUMN | CONSTRAINT | CROSS | CURRENT_DATE | CURRENT_TIME
     | CURRENT_TIMESTAMP | CURRENT_USER | DATE | DEFAULT | DISTINCT | EACH | ELSE | END | ESCAPE | EXCEPT | EXISTS
     | EXTRACT | FOR | FOREIGN | FROM | FULL | GROUP | HAVING | INNER | INSERT | INTERSECT | INTERVAL | INTO | JOIN
     | LEFT | MINUS | ON | ORDER | OUTER | OVER | POSITION | PRIMARY | QUALIFY | RANGE_N | RIGHT | SAMPLE | SEL
     | SELECT | SET | SOME | SUBSTRING | TABLE | THEN | TIME | TIMESTAMP | TOP | TRIM | TRYCAST | UNION | UNIQUE
     | USER | USING | VALUES | WHEN | WHERE | WITH )
  ;

objectName: name ('.' word)?;
nameList: '(' name (',' name)* ')';

typeName
  : kind = (BYTEINT | SMALLINT | INTEGER | INT | BIGINT | REAL | DATE)
  | kind = DOUBLE PRECISION
  | kind = (DECIMAL | DEC | NUMERIC | NUMBER) ('(' (precision = Digits | '*') (',' scale = Digits)? ')')?
  | kind = (CHAR | CHARACTER) VARYING? typeSize?
  | kind = (VARCHAR | VARBYTE | VARGRAPHIC) typeSize
  | kind = (BYTE | GRAPHIC | FLOAT) typeSize?
  | LONG kind = (VARCHAR | VARGRAPHIC)
  | kind = (TIME | TIMESTAMP) typeSize? (WITH TIME ZONE)?
  | kind = INTERVAL intervalQualifier
  | kind = PERIOD '(' typeName ')'
  ;
typeSize: '(' Digits ')';
intervalQualifier: timeField ('(' precision = Digits (',' scale = Digits)? ')')? (TO timeField typeSize?)?;
timeField: YEAR | MONTH | DAY | HOUR | MINUTE | SECOND;

typeAttribute
  : FORMAT String
  | TITLE String
  | NAMED word
  | (CHARACTER | CHAR) SET word
  | NOT? (CASESPECIFIC | CS)
  | UPPERCASE | UC
  ;
typePart: typeAttribute | typeName;
typePhrase: typePart (','? typePart)*;

expression: conjunction (OR conjunction)*;
conjunction: predicate (AND predicate)*;
predicate: NOT* (EXISTS '(' query ')' | value test?);
test
  : comparison (quantifier '(' (subquery | value (',' value)*) ')' | value)
  | IS NOT? NULL_
  | OVERLAPS value
  | NOT? ( BETWEEN value AND value
         | IN ('(' (subquery | value (',' value)*) ')' | literal)
         | LIKE (quantifier '(' (subquery | value (',' value)*) ')' | value) (ESCAPE escape = value)? )
  ;
comparison: NOT? '=' | Inequality | '<' | '<=' | '>' | '>=' | EQ | NE | LT | LE | GT | GE;
quantifier: ANY | SOME | ALL;

value: sum (operators += Concatenation sum)*;
sum: product ((operators += ('+' | '-') product)+ intervalQualifier?)?;
product: power (operators += ('*' | '/' | MOD) power)*;
power: factor (operators += '**' factor)*;
factor: signs += ('+' | '-')* primary conversion*;
conversion: '(' typePhrase ')';

primary
  : ':' field = word
  | literal
  | builtin
  | DEFAULT
  | reference
  | parenthesized
  | caseExpression
  | specialCall
  | partitionFunction
  ;

literal
  : Digits | Fraction | NULL_
  | Introducer? (String+ | HexString)
  | (DATE | TIME | TIMESTAMP | PERIOD) String
  | INTERVAL sign = ('+' | '-')? String intervalQualifier
  ;
builtin: (CURRENT_TIME | CURRENT_TIMESTAMP) typeSize? | CURRENT_DATE | DATE | TIME | USER | CURRENT_USER;

// `x (INTEGER)` converts the column x; it does not call a function x.
reference: name ('.' word)* (conversion | arguments (nullTreatment? window)?)?;
arguments: '(' ('*' | (DISTINCT | ALL)? argument (',' argument)* (translation | nullTreatment)?)? ')';
// Only CSUM, RANK and their like take an order.
argument: expression (ASC | DESC)?;
nullTreatment: (IGNORE | RESPECT) NULLS;
window
  : OVER '(' (PARTITION BY expression (',' expression)*)? orderBy? (RESET WHEN reset = expression)?
    ((ROWS | RANGE) (frameEnd | BETWEEN frameEnd AND frameEnd))? ')'
  ;
frameEnd: (UNBOUNDED | Digits) (PRECEDING | FOLLOWING) | CURRENT ROW;
translation: USING word (WITH word)?;

// Several expressions are a row, which only IN and OVERLAPS may test.
parenthesized: '(' (subquery | expression (',' expression)*) ')' intervalQualifier?;

caseExpression: CASE subject = expression? (WHEN choices += expression THEN choices += expression)+
                (ELSE otherwise = expression)? END;

specialCall
  : (CAST | TRYCAST) '(' expression AS typePhrase (AT (LOCAL | (TIME ZONE)? zone = constant))? ')'
  | TRIM '(' (side = (BOTH | LEADING | TRAILING) (pad = value? FROM)? text = value | value (FROM text = value)?) ')'
  | SUBSTRING '(' value (FROM value (FOR value)? | ',' value (',' value)?) ')'
  | POSITION '(' value IN value ')'
  | EXTRACT '(' word FROM value ')'
  | (LEFT | RIGHT | MOD) '(' value ',' value ')'
  | END '(' value ')'
  ;

partitionFunction
  : RANGE_N '(' value BETWEEN range (',' (leftover | range))* ')'
  | CASE_N '(' expression (',' (leftover | expression))* ')'
  ;
range: low = bound (AND high = bound)? (EACH value)?;
bound: '*' | value;
leftover: NO (RANGE | CASE) (OR UNKNOWN)? | UNKNOWN;
