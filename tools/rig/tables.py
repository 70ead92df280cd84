"""Figures as Markdown, ready for the docs."""


def show(title, header, rows):
    def cell(value):
        if not isinstance(value, float):
            return str(value)
        return "" if value != value else f"{value:.0f}" if abs(value) >= 100 else f"{value:.3f}"

    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)
