use godot::prelude::*;

/// How a [WaterfallRoot]'s water looks. Roots that share a style are drawn together.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct WaterfallStyle {
    /// The body of the water.
    #[export]
    #[init(val = Color::from_rgba(0.16, 0.62, 0.9, 0.9))]
    color: Color,

    /// The streaks and the edges.
    #[export]
    #[init(val = Color::from_rgba(0.68, 0.93, 1.0, 0.95))]
    highlight_color: Color,

    /// The foam and the spray where water lands.
    #[export]
    #[init(val = Color::from_rgba(0.96, 0.99, 1.0, 1.0))]
    foam_color: Color,
}

impl WaterfallStyle {
    /// Each with the name of its shader uniform.
    pub fn colors(&self) -> [(&'static str, Color); 3] {
        [("color", self.color), ("highlight_color", self.highlight_color), ("foam_color", self.foam_color)]
    }
}
