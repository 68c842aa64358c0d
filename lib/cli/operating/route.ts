import type { Command } from 'commander';
import { addCommand } from '../command.ts';
import { api } from './api.ts';
import { jsonOf } from './input.ts';

export function addRouteCommand(program: Command): void {
  addCommand(program, 'api <method> <path> [json]', 'call any route of the admin API', 'api GET /openapi.json').action(
    async (method: string, path: string, text = '{}') => {
      const route = `${method.toUpperCase()} /${path.replace(/^\/(api\/v1\/)?/, '')}`;
      console.log(JSON.stringify(await api(route, jsonOf(text, 'The input') as object), null, 2));
    },
  );
}
