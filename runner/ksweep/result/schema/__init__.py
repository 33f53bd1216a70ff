"""The records of a result folder, one module a file. A field's name is its key in the JSON.

Every release opens every earlier format. So a new field needs a default, and any other change needs a new FORMAT and
a step in `migrations.py`.
"""

FORMAT = 2
