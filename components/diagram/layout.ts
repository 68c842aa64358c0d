import { graphlib, layout } from '@dagrejs/dagre';
import type { ActivityOutline } from '@/lib/workflow/definition/outline';
import { type Arrow, type Box, flowOf } from './flow';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Drawing {
  readonly boxes: readonly (Box & Point & { width: number; height: number })[];
  readonly arrows: readonly (Arrow & { id: string; points: Point[]; labelAt: Point | undefined })[];
  readonly width: number;
  readonly height: number;
}

/** Runs on the server, so that the browser needs no layout engine. */
export function drawingOf(tree: ActivityOutline): Drawing {
  const { boxes, arrows } = flowOf(tree);
  const graph = new graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, ranksep: 26, edgesep: 18 });
  for (const { id, kind } of boxes)
    graph.setNode(id, kind === 'start' || kind === 'end' ? { width: 14, height: 14 } : { width: 216, height: 44 });
  for (const [index, { from, to, label }] of arrows.entries()) {
    graph.setEdge(from, to, label ? { width: label.length * 6 + 8, height: 14, labelpos: 'c' } : {}, String(index));
  }
  layout(graph);

  return {
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    boxes: boxes.map((box) => {
      const { x, y, width, height } = graph.node(box.id);
      return { ...box, x: x - width / 2, y: y - height / 2, width, height };
    }),
    arrows: arrows.map((arrow, index) => {
      const { points, x, y } = graph.edge(arrow.from, arrow.to, String(index));
      return { ...arrow, id: String(index), points, labelAt: arrow.label ? { x, y } : undefined };
    }),
  };
}
