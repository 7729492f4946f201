export { inputSchemaOf } from './define.ts';
export { operations } from './operations.ts';
