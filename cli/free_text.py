"""A command whose arguments may begin with a hyphen."""

import click


class FreeTextCommand(click.Command):
    """Takes only an option's exact name for an option. click would read `-markdown` or `-ish` letter by letter."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {name: p for p in self.get_params(ctx) if isinstance(p, click.Option) for name in p.opts}
        ours: list[str] = []
        free: list[str] = []
        rest = iter(args)
        for argument in rest:
            name = argument.partition("=")[0] if argument.startswith("--") else argument
            if argument == "--":
                free += rest
            elif name in options:
                ours.append(argument)
                if name == argument and not options[name].is_flag and (value := next(rest, None)) is not None:
                    ours.append(value)
            elif name.startswith("--") and name[2:].isalpha() and not ctx.ignore_unknown_options:
                ours.append(argument)  # a mistyped option, for click to name
            else:
                free.append(argument)
        return super().parse_args(ctx, [*ours, "--", *free] if free else ours)
