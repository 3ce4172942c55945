"""`mloadc diff`, with PostgreSQL on either side."""

from servers import ServerTest

ITEM = """
CREATE TABLE item (id INTEGER NOT NULL, tiny BYTEINT, price DECIMAL(20,2), n NUMBER, f FLOAT, code CHAR(3),
  name VARCHAR(9), fixed BYTE(2), raw VARBYTE(3), sold DATE, t TIME(0) WITH TIME ZONE, seen TIMESTAMP(2) WITH TIME ZONE,
  span INTERVAL DAY, p PERIOD(DATE)) UNIQUE PRIMARY INDEX (id);
INSERT INTO item VALUES (1, -1, -0.5, 1.25, 1.5E0, 'é', 'né ', '01'XB, '00FF'XB, DATE '2025-03-01',
  TIME '01:00:00+05:30', TIMESTAMP '2025-03-01 10:00:00.25+01:00', INTERVAL '3' DAY,
  PERIOD(DATE '2024-01-01', DATE '2025-01-01'));
INSERT INTO item (id, code, name) VALUES (2, '', '');
"""


class Diff(ServerTest):
    def diff(self, *words, code=0):
        return self.call("mloadc", "diff", *words, code=code)

    def test_a_server_and_a_folder_compare_in_both_directions(self):
        for store in self.cluster.url, "folder":
            self.call("mloadc", "query", "--database", "shop", "--store", store, stdin=ITEM)
        self.assertIn("1 of 1 table(s) are the same", self.diff("--with-store", "folder"))
        self.diff("item", "--store", "folder", "--with-store", self.cluster.url)
        self.assertIn("the very store", self.diff("--with-store", self.cluster.url + "&connect_timeout=30", code=8))
        for form in "csv", "fastload":
            self.call("mloadc", "export", "item", "--store", "folder", "--format", form, "-o", "old")
            self.diff("item", "old")

        self.cluster.sql("UPDATE shop.item SET name = 'né' WHERE id = 1")
        self.assertIn("id=1: name is 'né' in this store, 'né ' in the other store",
                      self.diff("--with-store", "folder", code=1))
        self.diff("item", "--with-store", "folder",
                  "--ignore", "tiny,price,n,f,code,name,fixed,raw,sold,t,seen,span,p")

    def test_two_databases_of_one_server_are_two_stores(self):
        self.cluster.sql("DROP DATABASE IF EXISTS second")
        self.cluster.sql("CREATE DATABASE second")
        self.addCleanup(self.cluster.sql, "DROP DATABASE second WITH (FORCE)")
        second = self.cluster.url + "&dbname=second"
        for store in self.cluster.url, second:
            self.call("mloadc", "query", "--store", store, "CREATE TABLE shop.item (id INTEGER)")
        self.assertIn("1 of 1 table(s) are the same", self.diff("--with-store", second))

    def test_names_that_differ_only_in_letter_case_hide_no_table(self):
        self.cluster.sql('CREATE SCHEMA shop; CREATE TABLE shop.item (id int); CREATE TABLE shop."Item" (id int);'
                         'CREATE VIEW shop.part AS SELECT 1 AS id; CREATE TABLE shop."PART" (id int)')
        self.call("mloadc", "query", "--store", "folder", "CREATE TABLE shop.item (id INTEGER)")
        said = self.diff("--store", "folder", "--with-store", self.cluster.url, code=8)
        for table in "item", "part":
            self.assertIn(f"shop.{table}: not compared: several tables", said)
        self.assertIn("letter cases", self.diff('shop."Item"', "--with-store", "folder", code=8))
        self.diff("item", "--store", "folder", "--with-store", self.cluster.url, code=8)

    def test_a_refused_table_keeps_two_stores_from_being_the_same(self):
        self.cluster.sql("CREATE SCHEMA shop; CREATE TABLE shop.item (id int);"
                         'CREATE TABLE shop.pair (a int, "A" int)')
        self.call("mloadc", "query", "--store", "folder", "CREATE TABLE shop.item (id INTEGER)")
        said = self.diff("--store", "folder", "--with-store", self.cluster.url, code=8)
        self.assertIn("shop.pair: not compared: shop.pair has two columns", said)
        self.assertIn("1 of 2 table(s) are the same", said)

    def test_another_tool_s_table_compares_by_value(self):
        self.cluster.sql("CREATE SCHEMA shop; CREATE TABLE shop.item (id int PRIMARY KEY, amount numeric, ratio real, "
                         "zero float8, sold boolean, note text);"
                         "INSERT INTO shop.item VALUES (1, 1.50, 0.1, '-0', true, 'a'), "
                         "(2, 'NaN', NULL, NULL, NULL, '')")
        header = "id,amount,ratio,zero,sold,note\n"
        self.write("same.csv", header + '1,15e-1,.10,0,t,a\n2,nan,,,,""\n')
        self.diff("item", "same.csv")
        self.write("other.csv", header + '1,1.500000000000000000000001,0.1,0,f,a\n2,NaN,,,,""\n')
        said = self.diff("item", "other.csv", code=1)
        self.assertIn("id=1: amount is 1.5 in the table, 1.500000000000000000000001 in the file", said)
        self.assertIn("id=1: sold is 'true' in the table, 'false' in the file", said)
        self.write("bad.csv", header + '1,"1,50",0.1,0,t,a\n')
        self.assertIn("--decimal-comma", self.diff("item", "bad.csv", code=8))

        self.cluster.sql("DELETE FROM shop.item WHERE id = 2")
        self.call("mloadc", "query", "--database", "shop", "--store", "folder", stdin="""
            CREATE TABLE item (id BIGINT, amount DECIMAL(5,3), ratio FLOAT, zero FLOAT, sold CHAR(5), note VARCHAR(1));
            INSERT INTO item VALUES (1, 1.5, 0.1, 0, 'true', 'a');""")
        self.diff("--with-store", "folder")

    def test_a_password_is_not_printed(self):
        self.call("mloadc", "query", "--store", "folder", "CREATE TABLE shop.item (id INTEGER)")
        url = self.cluster.url + "&password=hunter2"
        said = self.diff("--store", "folder", "--with-store", url, code=8)
        self.assertIn("the database is missing or has no tables", said)
        self.assertNotIn("hunter2", said)
