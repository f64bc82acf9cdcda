"""How the API's objects show themselves. The views sit above everything else, so they are imported on use."""


class Shown:
    def __repr__(self) -> str:
        from eqsat.explore.displays import view_of

        return view_of(self).text()

    def _repr_html_(self) -> str:
        from eqsat.explore.displays import view_of

        return view_of(self).html()
