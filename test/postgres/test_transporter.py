"""Parallel Transporter between the embedded store and PostgreSQL."""

from servers import ServerTest
from test_diff import ITEM


class Transporter(ServerTest):
    def tdload(self, *words, code=0):
        self.write("mloadcfg.dat", f"STORE.laptop=folder\nSTORE.server={self.cluster.url}\n")
        return self.call("tdload", "-L", ".", *words, code=code)

    def test_a_table_moves_to_the_server_and_back(self):
        self.call("mloadc", "query", "--database", "shop", "--store", "folder", stdin=ITEM)
        self.write("tables.sql", self.call("mloadc", "query", "--store", "folder", "SHOW TABLE shop.item"))
        self.tdload("--SourceTdpId", "laptop", "--SourceTable", "shop.item", "-h", "server", "-t", "shop.item",
                    "--schema", "tables.sql")
        self.call("mloadc", "diff", "shop.item", "--with-store", "folder")
        self.call("mloadc", "query", "--store", "folder", "DELETE FROM shop.item")
        self.tdload("--SourceTdpId", "server", "--SourceTable", "shop.item", "-h", "laptop", "-t", "shop.item")
        self.call("mloadc", "diff", "shop.item", "--with-store", "folder")

    def test_another_tool_s_table_is_loaded_and_written_out(self):
        self.cluster.sql("CREATE SCHEMA shop; CREATE TABLE shop.item (id int PRIMARY KEY, amount numeric, "
                         "sold boolean, note text UNIQUE); CREATE TABLE shop.twin (LIKE shop.item)")
        for rows in "1,1.50,t,a\n", "2,,f,b\n":
            self.write("in.csv", rows)
            self.tdload("-f", "in.csv", "-t", "shop.item")
        self.tdload("--SourceTable", "shop.item", "-t", "shop.twin")
        self.assertEqual(self.cluster.sql("SELECT count(*) FROM (TABLE shop.item INTERSECT TABLE shop.twin) both_ways"),
                         self.cluster.sql("SELECT 2"))
        self.tdload("--SelectStmt", "SELECT id, note FROM shop.twin ORDER BY id", "--TargetFileName", "out.csv")
        self.assertEqual((self.folder / "out.csv").read_text(), "1,a\n2,b\n")
