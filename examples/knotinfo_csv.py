"""Write KnotInfo's hyperbolic knots of up to 11 crossings as a CSV file for the trainers' --csv.

The data is that of C. Livingston and A. H. Moore, knotinfo.org: `pip install database_knotinfo`.
"""

import csv

from database_knotinfo import link_list

COLUMNS = ["name", "pd_notation", "signature", "volume"]


def main(path: str = "knotinfo.csv", most_crossings: int = 11) -> None:
    knots = [row for row in link_list()[1:] if int(row["crossing_number"]) <= most_crossings]
    hyperbolic = [row for row in knots if float(row["volume"] or 0) > 0]
    with open(path, "x", newline="") as file:  # noqa: PTH123
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(hyperbolic)
    print(f"Wrote {len(hyperbolic):,} knots to {path}")


if __name__ == "__main__":
    main()
