export default { dialect: 'sqlite', casing: 'snake_case', schema: './src/*/tables.ts', out: './src/store/migrations' };
