"""The benchmark's table. It is apart so that a timed Python job imports nothing else of the benchmark."""

COLUMNS = {
    "orderkey": "BIGINT", "partkey": "INTEGER", "suppkey": "INTEGER", "linenumber": "INTEGER",
    "quantity": "DECIMAL(15,2)", "price": "DECIMAL(15,2)", "discount": "DECIMAL(15,2)",
    "tax": "DECIMAL(15,2)", "returnflag": "CHAR(1)", "linestatus": "CHAR(1)", "shipdate": "DATE",
    "commitdate": "DATE", "receiptdate": "DATE", "instruct": "VARCHAR(25)",
    "shipmode": "VARCHAR(10)", "remark": "VARCHAR(44)",
}
KEY = "orderkey, linenumber"
