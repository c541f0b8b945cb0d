"""How people write one value. The readers of tables and the exports of trees both follow it."""
