static inline float cumulative_normal(float x) {
    float k = 1 / (1 + 0.2316419f * abs(x));
    float inner = 1.781477937f + k * (-1.821255978f + k * 1.330274429f);
    float series = k * (0.31938153f + k * (-0.356563782f + k * inner));
    float tail = 0.39894228f * exp(-0.5f * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

export void peer(uniform int row, uniform int width, const uniform float spot[],
                 const uniform float strike[], const uniform float years[], uniform float rate,
                 uniform float volatility, uniform float prices[]) {
    foreach (i = row * width ... (row + 1) * width) {
        float spread = volatility * sqrt(years[i]);
        float drift = (rate + 0.5f * volatility * volatility) * years[i];
        float d = (log(spot[i] / strike[i]) + drift) / spread;
        prices[i] = spot[i] * cumulative_normal(d) -
                    strike[i] * exp(-rate * years[i]) * cumulative_normal(d - spread);
    }
}
