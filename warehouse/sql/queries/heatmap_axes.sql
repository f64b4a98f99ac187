-- The axes for a heatmap, of one kind or least stability if given: the most skewed, or typical ones.
-- Typical axes have the kinds in proportion, and within a kind are the nearest to its median skewness.
CREATE OR REPLACE MACRO heatmap_axes(at_layer, n_axes := 5, typical := false, of_kind := NULL, min_stability := NULL) AS TABLE
WITH candidates AS (
    SELECT axis, kind, abs(skew - median(skew) OVER same_kind) AS distance, count(*) OVER same_kind AS n_of_kind
    FROM axes
    WHERE layer = at_layer AND kind = coalesce(of_kind, kind) AND (min_stability IS NULL OR stability >= min_stability)
    WINDOW same_kind AS (PARTITION BY kind)
),
claims AS (
    -- Sainte-Laguë's divisors share the places among the kinds.
    SELECT axis, n_of_kind / (2 * row_number() OVER (PARTITION BY kind ORDER BY distance, axis) - 1) AS claim
    FROM candidates
)
SELECT axis
FROM claims
QUALIFY row_number() OVER (ORDER BY CASE WHEN typical THEN claim ELSE 0 END DESC, axis) <= n_axes
ORDER BY axis;
