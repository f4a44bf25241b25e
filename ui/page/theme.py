"""Gives Gradio's own controls the colours of static/base.css."""

import gradio as gr

_FILLS = {
    "body_background_fill": "paper",
    "body_text_color": "ink",
    "body_text_color_subdued": "muted",
    "background_fill_primary": "card",
    "background_fill_secondary": "wash",
    "block_background_fill": "card",
    "block_title_text_color": "muted",
    "border_color_primary": "line",
    "border_color_accent": "accent",
    "color_accent_soft": "accent-wash",
    "input_background_fill": "card",
    "input_background_fill_focus": "card",
    "input_border_color": "edge",
    "input_border_color_focus": "accent",
    "input_placeholder_color": "muted",
    "button_primary_background_fill": "accent",
    "button_primary_background_fill_hover": "accent-deep",
    "button_primary_text_color": "on-accent",
    "button_primary_text_color_hover": "on-accent",
    "button_secondary_background_fill": "wash",
    "button_secondary_background_fill_hover": "line",
    "button_secondary_text_color": "ink",
}

THEME = gr.themes.Base(
    primary_hue="teal",
    neutral_hue="stone",
    font=[gr.themes.LocalFont("IBM Plex Sans", weights=(400, 700)), "system-ui", "sans-serif"],
    font_mono=["ui-monospace", "monospace"],
).set(
    **{
        f"{name}{mode}": f"var(--{fill})" for name, fill in _FILLS.items() for mode in ("", "_dark")
    },
    color_accent="var(--accent)",
    input_border_width="1px",
    input_border_width_dark="1px",
    input_radius="8px",
    button_large_radius="8px",
    button_large_text_size="15px",
)
