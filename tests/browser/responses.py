"""Long responses of the kind that language models write. These were put together for the tests."""

_PARAGRAPH = (
    "A sorted list can be searched by looking at its **middle item** and setting aside the half that cannot"
    " hold what is wanted. Each look halves what is left, so that $n$ items take about $\\log_2 n$ looks. A"
    " list of a million takes twenty. The idea is simple, but its edges are not: most mistakes are in"
    " whether `high` is the last place or the one after it, and in what happens when the list is empty."
    " It helps to write down what is true before and after every turn of the loop, and to check that"
    " the range always shrinks.\n\n"
)
_CODE = '''```python
def search(items: list[int], wanted: int) -> int | None:
    """The place of `wanted` among the sorted items."""
    low, high = 0, len(items)  # the answer, if there is one, lies in items[low:high] throughout
    while low < high:
        middle = (low + high) // 2
        if items[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low if items[low : low + 1] == [wanted] else None
```

'''
_TABLE = """| Method | Best case | Worst case | Extra memory | Cost a month | Remarks |
|:--|:-:|:-:|--:|--:|---|
| Scanning | $O(1)$ | $O(n)$ | none | $5 | Needs no order |
| Halving | $O(1)$ | $O(\\log n)$ | none | $10 | Needs a sorted list |
| Hashing | $O(1)$ | $O(n)$ | 48 MB | $1,200 | No ranges |

"""
_MATHS = r"""Servers cost $5 and $10. The number of looks \(T(n)\) obeys
\[
\begin{aligned}
T(n) &= T\left(\left\lfloor \frac{n}{2} \right\rfloor\right) + 1 \\
     &\le \log_2 n + 1,
\end{aligned}
\]
and on average

$$\mathbb{E}[T] = \frac{1}{n} \sum_{k=1}^{\log_2 n} k\,2^{k-1} \approx \boxed{\log_2 n - 1}$$

$$f(x) = \begin{cases} \sqrt{x^2+1} & \text{if } x < 0 \\ \begin{pmatrix} 1 & 0 \\ 0 & x \end{pmatrix}
& \text{otherwise} \end{cases}$$

This one is broken: $\frac{1}{$. See [the manual](https://example.org/bisect).

"""
_STEPS = "1. Sort once.\n2. Search often:\n   - by value\n   - by range\n\n> Measure before you choose.\n\n"


def response(title, parts):
    return f"# {title}\n\n" + "".join(f"{part}## More\n\n{_PARAGRAPH * 5}" for part in parts)


TWO_THOUSAND_WORDS = [
    response("Searching by halves", [_CODE + _TABLE, _MATHS, _STEPS, ""]),
    response("Three ways to search", [_MATHS + _TABLE, _STEPS, _CODE, ""]),
]


def models(*texts, prompt="How do I search a *sorted* list?"):
    """The settings of a study in which each of some models gave one of the texts."""
    return {
        "contexts": [{"id": "p", "text": prompt}],
        "candidates": [
            {"id": f"model-{place}", "responses": {"p": text}} for place, text in enumerate(texts)
        ],
    }
