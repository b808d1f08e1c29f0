"""A Matplotlib figure that needs no pyplot."""

from io import BytesIO

from matplotlib.figure import Figure


class Plot(Figure):
    """Jupyter shows a plain `Figure` only once pyplot has been used. This one it always shows."""

    def _repr_png_(self) -> bytes:
        stream = BytesIO()
        self.savefig(stream, format="png")
        return stream.getvalue()
