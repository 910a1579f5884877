"""`python -m firmware_bridge.generate`, in a checkout: rewrite what is derived from messages.py."""

from firmware_bridge.generate.files import generated_files

for path, text in generated_files().items():
    path.write_text(text, encoding="utf-8")
    print(path)
